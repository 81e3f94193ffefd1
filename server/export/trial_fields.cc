#include "server/export/trial_fields.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "base/field_error.h"

namespace natgrad::server {
namespace {

std::vector<double> UnpackedBits(const v1::PackedBits& bits, double value_of_clear_bit) {
  std::vector<double> elements(bits.size());
  for (size_t i = 0; i < elements.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bits.data().at(i / 8));
    elements[i] = ((byte >> (i % 8)) & 1U) != 0 ? 1 : value_of_clear_bit;
  }
  return elements;
}

}  // namespace

std::string TrialStateName(v1::TrialState state) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::TrialState_Name(state), "TRIAL_STATE_"));
}

std::string FailureKindName(v1::FailureKind kind) {
  if (kind == v1::FAILURE_KIND_UNSPECIFIED) return "";
  return absl::AsciiStrToLower(absl::StripPrefix(v1::FailureKind_Name(kind), "FAILURE_KIND_"));
}

std::string ExactNumberText(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return NumberText(number);
}

bool HasElements(const v1::Value& value) {
  return value.has_array() || value.has_spins() || value.has_bits();
}

std::vector<double> ElementsOf(const v1::Value& value) {
  if (value.has_spins()) return UnpackedBits(value.spins(), -1);
  if (value.has_bits()) return UnpackedBits(value.bits(), 0);
  return {value.array().values().begin(), value.array().values().end()};
}

int RowLengthOf(const v1::Value& value) {
  return value.array().shape_size() == 2 ? value.array().shape(1) : 0;
}

}  // namespace natgrad::server

#include "core/boolean/spin_coding.h"

#include "absl/strings/str_cat.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

int8_t SpinOf(const Variable& variable, double value) { return value > variable.lower() ? 1 : -1; }

}  // namespace

absl::Status CheckBoolean(const Space& space) {
  for (const int position : space.free_variables()) {
    const int64_t levels = space.variable(position).levels();
    if (levels == 2) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("needs variables with two values, but \"", space.VariableName(position), "\" ",
                     levels == 0 ? "is continuous" : absl::StrCat("has ", levels)));
  }
  return absl::OkStatus();
}

SpinVector SpinsOf(const Space& space, const Point& point) {
  SpinVector spins;
  spins.reserve(space.free_variables().size());
  for (const int position : space.free_variables()) {
    spins.push_back(SpinOf(space.variable(position), point[position]));
  }
  return spins;
}

Point PointOf(const Space& space, const SpinVector& spins) {
  Point point;
  point.reserve(space.size());
  auto spin = spins.begin();
  for (const Variable& variable : space.variables()) {
    point.push_back(variable.fixed() || *spin++ < 0 ? variable.lower() : variable.upper());
  }
  return point;
}

uint64_t HashOf(const SpinVector& spins) {
  return StableHash(std::string_view(reinterpret_cast<const char*>(spins.data()), spins.size()));
}

SpinVector InitialSpins(const Space& space) {
  SpinVector spins;
  for (const int position : space.free_variables()) {
    const Variable& variable = space.variable(position);
    spins.push_back(variable.initial() ? SpinOf(variable, *variable.initial()) : 0);
  }
  return spins;
}

}  // namespace natgrad

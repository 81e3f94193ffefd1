#include "server/spec/kinds.h"

#include <optional>
#include <string>
#include <vector>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/series.h"

namespace natgrad::server {
namespace {

std::vector<double> Numbers(const google::protobuf::RepeatedField<double>& field) {
  return {field.begin(), field.end()};
}

// ValueCodec refuses an option of any other form.
OptionLabel LabelOf(const v1::Value& option) {
  if (option.has_real()) return option.real();
  if (option.has_integer()) return static_cast<double>(option.integer());
  if (option.has_text()) return option.text();
  if (option.has_boolean()) return option.boolean();
  return std::monostate();
}

std::vector<OptionLabel> LabelsOf(const google::protobuf::RepeatedPtrField<v1::Value>& options) {
  std::vector<OptionLabel> labels;
  labels.reserve(options.size());
  for (const v1::Value& option : options) labels.push_back(LabelOf(option));
  return labels;
}

template <typename Bounded>
absl::Status CheckBoundsAreSet(const std::string& kind, const Bounded& range) {
  if (range.has_lower() && range.has_upper()) return absl::OkStatus();
  return FieldError(kind + (range.has_lower() ? ".upper" : ".lower"), "is required");
}

}  // namespace

absl::StatusOr<ParameterKind> ToCoreKind(const v1::Parameter& parameter) {
  // No default, so that the compiler names a kind that is missing here.
  switch (parameter.kind_case()) {
    case v1::Parameter::kReal: {
      const v1::Real& real = parameter.real();
      NATGRAD_RETURN_IF_ERROR(CheckBoundsAreSet("real", real));
      if (real.series() != v1::SERIES_UNSPECIFIED) {
        const absl::StatusOr<std::vector<double>> values = SeriesValues(real);
        if (!values.ok()) return Within("real", values.status());
        return Real{real.lower(), real.upper(), /*log=*/true, std::nullopt, *values};
      }
      return Real{real.lower(), real.upper(), real.log(),
                  real.has_step() ? std::optional(real.step()) : std::nullopt,
                  Numbers(real.values())};
    }
    case v1::Parameter::kInteger: {
      const v1::Integer& integer = parameter.integer();
      NATGRAD_RETURN_IF_ERROR(CheckBoundsAreSet("integer", integer));
      return Integer{integer.lower(), integer.upper(), integer.log()};
    }
    case v1::Parameter::kChoice:
      return Choice{parameter.choice().options_size(), LabelsOf(parameter.choice().options())};
    case v1::Parameter::kOrdinal:
      return Ordinal{parameter.ordinal().options_size(), LabelsOf(parameter.ordinal().options())};
    case v1::Parameter::kVector: {
      const v1::Vector& vector = parameter.vector();
      return Vector{vector.size(), Numbers(vector.lower()), Numbers(vector.upper()),
                    Numbers(vector.scale())};
    }
    case v1::Parameter::kMixture: {
      const v1::Mixture& mixture = parameter.mixture();
      return Mixture{mixture.size(), Numbers(mixture.lower()), Numbers(mixture.upper())};
    }
    case v1::Parameter::kSpins:
      return Spins{parameter.spins().size()};
    case v1::Parameter::kBits:
      return Bits{parameter.bits().size()};
    case v1::Parameter::kSphere:
      return Curved{Curved::Kind::kSphere, parameter.sphere().size()};
    case v1::Parameter::kTorus:
      return Curved{Curved::Kind::kTorus, parameter.torus().size()};
    case v1::Parameter::kRotation:
      return Curved{Curved::Kind::kRotation, parameter.rotation().size()};
    case v1::Parameter::kRigidMotion:
      return Curved{Curved::Kind::kRigidMotion, parameter.rigid_motion().size()};
    case v1::Parameter::kSpd:
      return Curved{Curved::Kind::kSpd, parameter.spd().size()};
    case v1::Parameter::kFixedRank: {
      const v1::FixedRank& matrix = parameter.fixed_rank();
      return Curved{Curved::Kind::kFixedRank, matrix.rows(), matrix.columns(), matrix.rank()};
    }
    case v1::Parameter::kStiefel:
      return Curved{Curved::Kind::kStiefel, parameter.stiefel().rows(),
                    parameter.stiefel().columns()};
    case v1::Parameter::kGrassmann:
      return Curved{Curved::Kind::kGrassmann, parameter.grassmann().rows(),
                    parameter.grassmann().columns()};
    case v1::Parameter::KIND_NOT_SET:
      break;
  }
  return FieldError("kind", "is required");
}

}  // namespace natgrad::server

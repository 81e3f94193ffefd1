#include "core/space/parameter_variables.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/manifold/factory.h"
#include "core/space/curved_values.h"
#include "core/space/mixture.h"
#include "core/space/space.h"

namespace natgrad {
namespace {

using Variables = absl::StatusOr<std::vector<Variable>>;

// Finer steps would make neighbouring values round to the same double.
constexpr double kMinRelativeStep = 1e-15;

constexpr double kMinScale = 1e-300;

absl::Status Refuse(const std::string& field, const std::string& rule, double value) {
  return FieldError(field, absl::StrCat("must be ", rule, ", but is ", NumberText(value)));
}

absl::Status CheckBetween(const std::string& field, double value, double least, double greatest) {
  if (value >= least && value <= greatest) return absl::OkStatus();
  return Refuse(field, absl::StrCat("from ", NumberText(least), " to ", NumberText(greatest)),
                value);
}

absl::Status CheckOrder(const std::string& field, double lower, double upper) {
  if (lower <= upper) return absl::OkStatus();
  return Refuse(field, absl::StrCat("at most the upper bound, ", NumberText(upper)), lower);
}

absl::Status CheckBounds(const std::string& kind, double lower, double upper, double limit) {
  NATGRAD_RETURN_IF_ERROR(CheckBetween(kind + ".lower", lower, -limit, limit));
  NATGRAD_RETURN_IF_ERROR(CheckBetween(kind + ".upper", upper, -limit, limit));
  return CheckOrder(kind + ".lower", lower, upper);
}

absl::Status CheckCount(const std::string& field, int64_t count, int limit) {
  if (count >= 1 && count <= limit) return absl::OkStatus();
  return FieldError(field, absl::StrCat("the count must be from 1 to ", limit, ", but is ", count));
}

// A list that gives no number, one for all elements, or one for each.
class ElementList {
 public:
  ElementList(std::string field, const std::vector<double>& numbers)
      : field_(std::move(field)), numbers_(numbers) {}

  absl::Status CheckLength(size_t size) const {
    if (numbers_.size() <= 1 || numbers_.size() == size) return absl::OkStatus();
    return FieldError(field_, absl::StrCat("has ", numbers_.size(), " numbers, but needs ", size));
  }

  std::optional<double> operator[](size_t element) const {
    if (numbers_.empty()) return std::nullopt;
    return numbers_[numbers_.size() == 1 ? 0 : element];
  }

  std::string Field(size_t element) const {
    return numbers_.size() > 1 ? absl::StrCat(field_, "[", element, "]") : field_;
  }

  // Refuses a number below `least` or above kMaxMagnitude, unless it equals `exempt`.
  absl::Status Check(size_t element, double least, std::optional<double> exempt = {}) const {
    const std::optional<double> number = (*this)[element];
    if (!number || number == exempt) return absl::OkStatus();
    return CheckBetween(Field(element), *number, least, kMaxMagnitude);
  }

 private:
  std::string field_;
  const std::vector<double>& numbers_;
};

Variables ExpandListed(const Real& real) {
  if (real.step) return FieldError("real.values", "cannot be combined with a step");
  NATGRAD_RETURN_IF_ERROR(CheckCount("real.values", std::ssize(real.values), kMaxOptions));
  for (size_t i = 0; i < real.values.size(); ++i) {
    NATGRAD_RETURN_IF_ERROR(
        CheckBetween(absl::StrCat("real.values[", i, "]"), real.values[i], real.lower, real.upper));
  }
  return std::vector{Variable::Listed(real.values, real.log)};
}

Variables ExpandStepped(const Real& real) {
  const double step = *real.step;
  if (!(step > 0 && step < kInfinity)) return Refuse("real.step", "positive and finite", step);
  if (real.lower == real.upper) return std::vector{Variable::Listed({real.lower}, real.log)};
  const double finest = kMinRelativeStep * std::max(std::abs(real.lower), std::abs(real.upper));
  if (step < finest) {
    return Refuse("real.step", absl::StrCat("at least ", finest, " for these bounds"), step);
  }
  const Variable variable = Variable::Stepped(real.lower, real.upper, step, real.log);
  if (variable.fixed()) return Refuse("real.step", "at most the distance between the bounds", step);
  return std::vector{variable};
}

Variables Expand(const Real& real) {
  NATGRAD_RETURN_IF_ERROR(CheckBounds("real", real.lower, real.upper, kMaxMagnitude));
  if (real.log && real.lower <= 0) {
    return Refuse("real.lower", "positive on a log scale", real.lower);
  }
  if (!real.values.empty()) return ExpandListed(real);
  if (real.step) return ExpandStepped(real);
  return std::vector{Variable::Continuous(real.lower, real.upper, real.log)};
}

Variables Expand(const Integer& integer) {
  NATGRAD_RETURN_IF_ERROR(CheckBounds("integer", integer.lower, integer.upper, kMaxInteger));
  const double lower = std::ceil(integer.lower);
  const double upper = std::floor(integer.upper);
  if (lower > upper) {
    return FieldError("integer.lower",
                      absl::StrCat("no whole number lies between ", NumberText(integer.lower),
                                   " and ", NumberText(integer.upper)));
  }
  if (integer.log && lower < 1) {
    return Refuse("integer.lower", "positive on a log scale", integer.lower);
  }
  return std::vector{Variable::Stepped(lower, upper, 1, integer.log)};
}

absl::Status CheckOptions(const std::string& field, int options, int64_t labels) {
  NATGRAD_RETURN_IF_ERROR(CheckCount(field, options, kMaxOptions));
  if (labels == 0 || labels == options) return absl::OkStatus();
  return FieldError(field, absl::StrCat("has ", labels, " labels, but needs ", options));
}

Variables Expand(const Choice& choice) {
  NATGRAD_RETURN_IF_ERROR(
      CheckOptions("choice.options", choice.options, std::ssize(choice.labels)));
  return std::vector{Variable::Unordered(choice.options)};
}

Variables Expand(const Ordinal& ordinal) {
  NATGRAD_RETURN_IF_ERROR(
      CheckOptions("ordinal.options", ordinal.options, std::ssize(ordinal.labels)));
  return std::vector{Variable::Stepped(0, ordinal.options - 1, 1)};
}

Variables Expand(const Vector& vector) {
  NATGRAD_RETURN_IF_ERROR(CheckCount("vector.size", vector.size, kMaxVariables));
  const ElementList lowers("vector.lower", vector.lower);
  const ElementList uppers("vector.upper", vector.upper);
  const ElementList scales("vector.scale", vector.scale);
  for (const ElementList* list : {&lowers, &uppers, &scales}) {
    NATGRAD_RETURN_IF_ERROR(list->CheckLength(vector.size));
  }
  std::vector<Variable> variables;
  for (int i = 0; i < vector.size; ++i) {
    NATGRAD_RETURN_IF_ERROR(lowers.Check(i, -kMaxMagnitude, -kInfinity));
    NATGRAD_RETURN_IF_ERROR(uppers.Check(i, -kMaxMagnitude, kInfinity));
    NATGRAD_RETURN_IF_ERROR(scales.Check(i, kMinScale));
    const double lower = lowers[i].value_or(-kInfinity);
    const double upper = uppers[i].value_or(kInfinity);
    NATGRAD_RETURN_IF_ERROR(CheckOrder(lowers.Field(i), lower, upper));
    variables.push_back(Variable::Continuous(lower, upper, /*log=*/false, scales[i]));
  }
  return variables;
}

Variables Expand(const Mixture& mixture) {
  NATGRAD_RETURN_IF_ERROR(CheckBetween("mixture.size", mixture.size, 2, kMaxShares));
  const ElementList lowers("mixture.lower", mixture.lower);
  const ElementList uppers("mixture.upper", mixture.upper);
  NATGRAD_RETURN_IF_ERROR(lowers.CheckLength(mixture.size));
  NATGRAD_RETURN_IF_ERROR(uppers.CheckLength(mixture.size));
  std::vector<double> lower;
  std::vector<double> upper;
  for (int i = 0; i < mixture.size; ++i) {
    lower.push_back(lowers[i].value_or(0));
    upper.push_back(uppers[i].value_or(1));
    NATGRAD_RETURN_IF_ERROR(CheckBetween(lowers.Field(i), lower[i], 0, 1));
    NATGRAD_RETURN_IF_ERROR(CheckBetween(uppers.Field(i), upper[i], 0, 1));
    NATGRAD_RETURN_IF_ERROR(CheckOrder(lowers.Field(i), lower[i], upper[i]));
  }
  return ShareVariables(lower, upper);
}

Variables Expand(const Spins& spins) {
  NATGRAD_RETURN_IF_ERROR(CheckCount("spins.size", spins.size, kMaxVariables));
  return std::vector(spins.size, Variable::Listed({-1, 1}));
}

Variables Expand(const Bits& bits) {
  NATGRAD_RETURN_IF_ERROR(CheckCount("bits.size", bits.size, kMaxVariables));
  return std::vector(bits.size, Variable::Listed({0, 1}));
}

Variables Expand(const Curved& curved) {
  NATGRAD_ASSIGN_OR_RETURN(const std::shared_ptr<const Manifold> manifold, MakeManifold(curved));
  return std::vector(manifold->size(), Variable::Continuous(-kInfinity, kInfinity));
}

absl::Status SetInitial(const std::vector<double>& initial, std::vector<Variable>& variables) {
  const ElementList guesses("initial", initial);
  NATGRAD_RETURN_IF_ERROR(guesses.CheckLength(variables.size()));
  for (size_t i = 0; i < variables.size(); ++i) {
    const absl::StatusOr<double> guess = variables[i].Admit(*guesses[i]);
    if (!guess.ok()) return Within(guesses.Field(i), guess.status());
    NATGRAD_RETURN_IF_ERROR(guesses.Check(i, -kMaxMagnitude));
    variables[i].set_initial(*guess);
  }
  return absl::OkStatus();
}

absl::Status SetInitialShares(const std::vector<double>& initial, std::vector<Variable>& shares) {
  const ElementList guesses("initial", initial);
  NATGRAD_RETURN_IF_ERROR(guesses.CheckLength(shares.size()));
  const absl::StatusOr<std::vector<double>> guess =
      AdmitShares(shares, initial.size() == 1 ? std::vector(shares.size(), initial[0]) : initial);
  if (!guess.ok()) return Within("initial", guess.status());
  for (size_t i = 0; i < shares.size(); ++i) shares[i].set_initial((*guess)[i]);
  return absl::OkStatus();
}

absl::Status ProjectInitial(const Curved& curved, std::vector<Variable>& variables) {
  std::vector<double> guess;
  guess.reserve(variables.size());
  for (const Variable& variable : variables) guess.push_back(*variable.initial());
  const absl::StatusOr<std::vector<double>> point = AdmitCurved(curved, guess);
  if (!point.ok()) return Within("initial", point.status());
  for (size_t i = 0; i < variables.size(); ++i) variables[i].set_initial((*point)[i]);
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckNameText(const std::string& name) {
  if (name.empty()) return absl::InvalidArgumentError("is required");
  if (name.size() > kMaxNameBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("has ", name.size(), " bytes; the limit is ", kMaxNameBytes));
  }
  if (std::ranges::any_of(name, absl::ascii_iscntrl)) {
    return absl::InvalidArgumentError("must not contain control characters");
  }
  return absl::OkStatus();
}

absl::Status NameInCause(const std::string& name, const absl::Status& status) {
  const FieldViolation violation = *ViolationOf(status);
  return FieldError(violation.field, absl::StrCat(violation.cause, " (parameter \"", name, "\")"));
}

Variables VariablesOf(const Parameter& parameter) {
  NATGRAD_ASSIGN_OR_RETURN(
      std::vector<Variable> variables,
      std::visit([](const auto& kind) { return Expand(kind); }, parameter.kind));
  if (parameter.initial.empty()) return variables;
  NATGRAD_RETURN_IF_ERROR(std::holds_alternative<Mixture>(parameter.kind)
                              ? SetInitialShares(parameter.initial, variables)
                              : SetInitial(parameter.initial, variables));
  if (const Curved* curved = std::get_if<Curved>(&parameter.kind)) {
    NATGRAD_RETURN_IF_ERROR(ProjectInitial(*curved, variables));
  }
  return variables;
}

bool HasElements(const Parameter& parameter) {
  return std::holds_alternative<Curved>(parameter.kind) ||
         std::visit([](const auto& kind) { return requires { kind.size; }; }, parameter.kind);
}

}  // namespace natgrad

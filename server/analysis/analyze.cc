#include "server/analysis/analyze.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/analysis/bound/lower_bound.h"
#include "core/analysis/text/polynomial_parser.h"
#include "core/boolean/exact/walsh.h"
#include "server/analysis/family_parts.h"
#include "server/analysis/family_request.h"

namespace natgrad::server {
namespace {

// A gap below this share of the sum of the coefficients' magnitudes is reported as zero. The share
// was not tuned: it only has to lie well above the rounding error of doubles.
constexpr double kNegligibleGap = 1e-9;

v1::Optimum ViewOptimum(const NamedPolynomial& named, uint32_t state) {
  const SpinVector spins = SpinsOfState(state, named.variables.size());
  v1::Optimum optimum;
  optimum.set_value(Evaluate(named.polynomial, spins));
  for (size_t i = 0; i < spins.size(); ++i) {
    const v1::BooleanVariable& variable = named.variables[i];
    (*optimum.mutable_point())[variable.name()] = spins[i] > 0 ? variable.plus() : variable.minus();
  }
  return optimum;
}

v1::Gap ViewGap(const Polynomial& polynomial, const SpinVector& best, double limit) {
  double size = 0;
  for (const Term& term : polynomial)
    size += term.monomial.empty() ? 0 : std::abs(term.coefficient);
  v1::Gap gap;
  gap.set_predicted(Evaluate(polynomial, best));
  const double distance = std::abs(gap.predicted() - limit);
  gap.set_distance(distance > kNegligibleGap * size ? distance : 0);
  return gap;
}

}  // namespace

absl::StatusOr<AnalysisSubject> TypedSubject(const v1::AnalyzeRequest& request) {
  if (!v1::Direction_IsValid(request.direction())) return FieldError("direction", "is unknown");
  absl::StatusOr<TypedPolynomial> typed = ParsePolynomial(request.polynomial());
  NATGRAD_RETURN_IF_ERROR(Within("polynomial", typed.status()));
  AnalysisSubject subject{.named = {.polynomial = std::move(typed->polynomial)},
                          .maximize = request.direction() == v1::DIRECTION_MAXIMIZE};
  for (const TypedVariable& variable : typed->variables) {
    subject.named.variables.push_back(WholeVariable(variable.name, variable.bit ? 0 : -1, 1));
  }
  return subject;
}

absl::StatusOr<v1::AnalyzeResponse> AnalyzeSubject(const AnalysisSubject& subject,
                                                   const v1::AnalyzeRequest& request) {
  const NamedPolynomial& named = subject.named;
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<FamilyRequest> family,
                           ReadFamilyRequest(request, named));
  const double sign = subject.maximize ? -1 : 1;
  const Polynomial minimized = Scaled(named.polynomial, sign);
  const absl::StatusOr<LowerBound> bound = BoundMinimum(minimized);
  NATGRAD_RETURN_IF_ERROR(
      Within(request.has_polynomial() ? "polynomial" : "session_id", bound.status()));

  v1::AnalyzeResponse response;
  response.set_direction(subject.maximize ? v1::DIRECTION_MAXIMIZE : v1::DIRECTION_MINIMIZE);
  response.mutable_bound()->set_value(Signed(sign, bound->value));
  response.mutable_bound()->set_converged(bound->converged);
  if (named.variables.size() <= kMaxTabulatedSpins) {
    NATGRAD_ASSIGN_OR_RETURN(const auto values, Tabulate(minimized, named.variables.size()));
    *response.mutable_optimum() =
        ViewOptimum(named, std::ranges::min_element(values) - values.begin());
    if (family) NATGRAD_RETURN_IF_ERROR(AddFamilyParts(request, *family, values, sign, response));
  }
  if (subject.best) {
    *response.mutable_gap() =
        ViewGap(named.polynomial, *subject.best,
                response.has_optimum() ? response.optimum().value() : response.bound().value());
  }
  if (family) {
    for (const uint32_t mask : family->family.masks()) {
      v1::Statistic& statistic = *response.add_statistics();
      for (const int spin : MonomialOfMask(mask))
        statistic.add_variables(named.variables[spin].name());
    }
  }
  return response;
}

}  // namespace natgrad::server

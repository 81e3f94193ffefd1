#include "server/analysis/family_request.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/analysis/critical_points.h"
#include "core/analysis/flow.h"
#include "core/analysis/marginal_polytope.h"
#include "core/boolean/exact/walsh.h"

namespace natgrad::server {
namespace {

// Bounds a start's natural parameters. The bound was not tuned: a distribution is numerically
// degenerate long before it.
constexpr double kMaxNaturalParameter = 100;

absl::StatusOr<Monomial> ReadStatistic(const v1::Statistic& statistic,
                                       const std::vector<v1::BooleanVariable>& variables) {
  Monomial monomial;
  for (const std::string& name : statistic.variables()) {
    const int spin =
        std::ranges::find(variables, name, &v1::BooleanVariable::name) - variables.begin();
    const bool unknown = spin == variables.size();
    if (unknown || std::ranges::count(monomial, spin) > 0) {
      return absl::InvalidArgumentError(absl::StrCat(
          "\"", name, unknown ? "\" is not a variable of the polynomial" : "\" stands twice"));
    }
    monomial.push_back(spin);
  }
  std::ranges::sort(monomial);
  return monomial;
}

absl::StatusOr<ExponentialFamily> ReadFamily(const v1::Family& asked,
                                             const NamedPolynomial& named) {
  const int spins = named.variables.size();
  std::vector<Monomial> statistics;
  if (!asked.statistics().empty()) {
    if (asked.kind() != v1::FAMILY_KIND_UNSPECIFIED)
      return FieldError("kind", "excludes statistics");
    for (const v1::Statistic& statistic : asked.statistics()) {
      const std::string field = absl::StrCat("statistics[", statistics.size(), "]");
      if (statistics.size() == kMaxFamilyStatistics) {
        return FieldError(field, absl::StrCat("is past the limit of ", kMaxFamilyStatistics));
      }
      const absl::StatusOr<Monomial> monomial = ReadStatistic(statistic, named.variables);
      NATGRAD_RETURN_IF_ERROR(Within(field, monomial.status()));
      statistics.push_back(*monomial);
    }
    return ExponentialFamily::Create(spins, statistics);
  }
  switch (asked.kind()) {
    case v1::FAMILY_KIND_UNSPECIFIED:
    case v1::FAMILY_KIND_INDEPENDENCE:
      return ExponentialFamily::UpToOrder(spins, 1);
    case v1::FAMILY_KIND_PAIRWISE:
      return ExponentialFamily::UpToOrder(spins, 2);
    case v1::FAMILY_KIND_SATURATED:
      return ExponentialFamily::UpToOrder(spins, spins);
    case v1::FAMILY_KIND_TERMS:
      statistics = SupportOf(named.polynomial);
      std::erase(statistics, Monomial());
      return ExponentialFamily::Create(spins, statistics);
    default:
      return FieldError("kind", "is unknown");
  }
}

absl::Status CheckRange(const char* field, const google::protobuf::RepeatedField<double>& numbers,
                        double limit) {
  for (int i = 0; i < numbers.size(); ++i) {
    if (std::abs(numbers[i]) < limit) continue;
    return FieldError(absl::StrCat(field, "[", i, "]"),
                      absl::StrCat("is ", NumberText(numbers[i]), "; it must be strictly between -",
                                   limit, " and ", limit));
  }
  return absl::OkStatus();
}

absl::StatusOr<FamilyMember> ReadStart(const v1::Start& start, const ExponentialFamily& family) {
  const int given = start.expectation_size() + start.natural_size();
  if (given != 0 && given != family.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("has ", given, " numbers, but the family has ", family.size(), " statistics"));
  }
  NATGRAD_RETURN_IF_ERROR(CheckRange("expectation", start.expectation(), 1));
  NATGRAD_RETURN_IF_ERROR(CheckRange("natural", start.natural(), kMaxNaturalParameter));
  Eigen::VectorXd expectation(start.expectation_size());
  Eigen::VectorXd natural = Eigen::VectorXd::Zero(family.size());
  std::ranges::copy(start.expectation(), expectation.data());
  std::ranges::copy(start.natural(), natural.data() + expectation.size());
  absl::StatusOr<FamilyMember> member = family.WithMixed(expectation, natural);
  NATGRAD_RETURN_IF_ERROR(Within("expectation", member.status()));
  return member;
}

// Refuses a setting that no requested part uses, since that mistake would otherwise go unnoticed.
absl::Status CheckSettingsAreUsed(const v1::AnalyzeRequest& request) {
  const bool uses_start = request.geometry() || request.flows();
  if (!uses_start && !request.critical_points() && !request.facets() && request.has_family()) {
    return FieldError("family", "is only for geometry, flows, critical points and facets");
  }
  if (!uses_start && request.has_start())
    return FieldError("start", "is only for geometry and flows");
  if (request.flows()) return absl::OkStatus();
  if (request.has_duration()) return FieldError("duration", "is only for flows");
  if (request.parameterization() == v1::PARAMETERIZATION_UNSPECIFIED) return absl::OkStatus();
  return FieldError("parameterization", "is only for flows");
}

absl::Status CheckFlowSettings(const v1::AnalyzeRequest& request) {
  if (!v1::Parameterization_IsValid(request.parameterization())) {
    return FieldError("parameterization", "is unknown");
  }
  if (!request.has_duration() || request.duration() > 0) return absl::OkStatus();
  return FieldError("duration",
                    absl::StrCat("is ", NumberText(request.duration()), "; it must be positive"));
}

// Runs before the family is built, so that the error states the limit of the requested part.
absl::Status CheckVariableCount(const v1::AnalyzeRequest& request, int spins) {
  const auto check = [&](bool asked, const char* field, int limit) {
    return asked ? Within(field, CheckSpinCount(spins, limit, "this part")) : absl::OkStatus();
  };
  NATGRAD_RETURN_IF_ERROR(check(request.facets(), "facets", kMaxPolytopeSpins));
  NATGRAD_RETURN_IF_ERROR(check(request.critical_points(), "critical_points", kMaxCriticalSpins));
  NATGRAD_RETURN_IF_ERROR(check(request.flows(), "flows", kMaxFlowSpins));
  return check(request.geometry(), "geometry", kMaxFamilySpins);
}

}  // namespace

absl::StatusOr<std::optional<FamilyRequest>> ReadFamilyRequest(const v1::AnalyzeRequest& request,
                                                               const NamedPolynomial& named) {
  NATGRAD_RETURN_IF_ERROR(CheckSettingsAreUsed(request));
  if (!request.geometry() && !request.flows() && !request.critical_points() && !request.facets()) {
    return std::nullopt;
  }
  NATGRAD_RETURN_IF_ERROR(CheckFlowSettings(request));
  NATGRAD_RETURN_IF_ERROR(CheckVariableCount(request, named.variables.size()));
  absl::StatusOr<ExponentialFamily> family = ReadFamily(request.family(), named);
  if (family.ok() && request.family().hierarchical()) family = family->Hierarchical();
  NATGRAD_RETURN_IF_ERROR(Within("family", family.status()));
  if (request.flows()) NATGRAD_RETURN_IF_ERROR(Within("flows", CheckFlowLimits(*family)));
  if (request.facets() || request.critical_points()) {
    NATGRAD_RETURN_IF_ERROR(
        Within(request.facets() ? "facets" : "critical_points", CheckPolytopeLimits(*family)));
  }
  absl::StatusOr<FamilyMember> start = ReadStart(request.start(), *family);
  NATGRAD_RETURN_IF_ERROR(Within("start", start.status()));
  return FamilyRequest{*std::move(family), *std::move(start)};
}

}  // namespace natgrad::server

#include "core/importance/importance.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/importance/checked_fit.h"
#include "core/importance/contour.h"
#include "core/importance/leeway.h"
#include "core/importance/sobol_effects.h"
#include "core/model/kernel.h"
#include "core/space/formulas/rules.h"

namespace natgrad::importance {
namespace {

// The work for the metric's models of each region, and for those of all limits together. See
// LikelihoodWork for the unit.
constexpr double kWorkOfRegion = 0.7e9;
constexpr double kWorkOfLimits = 1.2e9;

constexpr int kContourValues = 31;

Refusal Unsuited(std::string message) {
  return {Refusal::Kind::kUnsuitedSpace, std::move(message)};
}

Findings Refused(const Refusal& refusal, const Trials& trials) {
  const bool limited = !trials.limits.empty() || !trials.space.rules().texts().empty();
  return {.whole = {.refusal = refusal},
          .near = {.refusal = refusal},
          .leeway_refusal = limited ? refusal.message : ""};
}

bool IsOnePoint(const Sites& sites) {
  return sites.colwise().minCoeff() == sites.colwise().maxCoeff();
}

RegionEffects EffectsOf(const CheckedFit& fit, double scale, const Region& region,
                        const RegionSites& sites, const SiteCoordinates& coordinates) {
  RegionEffects found{.refusal = fit.refusal};
  if (!fit.model) return found;
  found.quality = fit.model->quality;
  found.results_used = fit.model->surrogate->result_count();
  if (fit.refusal) return found;
  EstimateEffects(*fit.model, scale, region, coordinates, found);
  found.refusal = CheckErrors(found.effects, sites);
  if (found.refusal) found.effects.clear();
  return found;
}

// Gives `around` a model of each limit, or returns why it cannot. A limit whose metric never
// changes needs no model.
std::string ModelLimits(const Trials& trials, const Sites& sites, const RegionSites& whole,
                        const RegionSites& near, Surroundings& around) {
  const int most = std::min<int>(kMaxLimitedMetrics, kMaxLimitsTimesCoordinates / sites.cols());
  if (std::ssize(trials.limits) > most) {
    return absl::StrCat("the session limits ", trials.limits.size(),
                        " metrics and constraints; in this space, leeways take at most ", most);
  }
  std::vector<LimitModel> models;
  for (const LimitedMetric& limit : trials.limits) {
    LimitModel model(limit, MetricResults(sites, limit.values, around.coordinates.metric()), whole,
                     near, around.coordinates, trials.noisy, kWorkOfLimits / trials.limits.size());
    if (!model.refusal()) {
      models.push_back(std::move(model));
    } else if (model.refusal()->kind != Refusal::Kind::kConstant ||
               model.results().values().minCoeff() < model.results().values().maxCoeff()) {
      return absl::StrCat("for ", limit.name, ", ", model.refusal()->message);
    }
  }
  if (models.empty() && !trials.limits.empty()) {
    return "the limited metrics are the same in all results, which do not show where they change";
  }
  around.limits = std::move(models);
  return "";
}

std::string CheckTrialKeepsLimits(const Trials& trials) {
  for (const LimitedMetric& limit : trials.limits) {
    if (limit.values.empty()) continue;
    if (limit.lower <= limit.values[0] && limit.values[0] <= limit.upper) continue;
    return absl::StrCat("the trial itself breaks the limit on ", limit.name);
  }
  return "";
}

// Returns the text of an equality that reads the variable, unless the variable is a mixture's
// share.
std::optional<std::string> TyingRule(const Space& space, int position) {
  std::optional<std::string> text;
  for (const RulePart& part : space.rules().parts()) {
    if (part.comparison.relation != Comparison::Relation::kEqual ||
        std::ranges::count(part.comparison.excess.inputs(), position) == 0) {
      continue;
    }
    if (part.rule == kMixtureSum) return std::nullopt;
    if (!text) text = space.rules().texts()[part.rule];
  }
  return text;
}

std::vector<Leeway> FindLeeways(const Surroundings& around, const std::vector<Input>& inputs) {
  const Space& space = around.space;
  const std::vector<bool> inactive = space.conditions().InactiveVariables(around.trial);
  std::vector<Leeway> leeways;
  for (const Input& input : inputs) {
    for (const int position : input.positions) {
      if (inactive[position] || space.variable(position).kind() == Variable::Kind::kUnordered) {
        continue;
      }
      if (!input.is_group) {
        leeways.push_back(FindLeeway(around, input));
      } else if (const std::optional<std::string> rule = TyingRule(space, position)) {
        leeways.push_back(NoLeeway(around, position, *rule));
      }
    }
  }
  std::ranges::sort(leeways, {}, &Leeway::position);
  return leeways;
}

std::map<int, ContourVariable> ContourVariablesIn(const Region& region) {
  std::map<int, ContourVariable> variables;
  for (const Input& input : region.inputs()) {
    if (input.is_group) continue;
    const int position = input.positions[0];
    variables[position] = {{position, region.AxisOf(position, kContourValues)}, input.rule_parts};
  }
  return variables;
}

}  // namespace

std::optional<Refusal> CheckSpace(const Space& space) {
  const int64_t count = SiteCoordinates::Count(space);
  if (count == 0) return Unsuited("the space has no variable that can change");
  if (count > kMaxKernelDimension) {
    return Unsuited(absl::StrCat("the space has ", count, " variables that can change",
                                 space.manifolds().empty() ? "" : ", as a model counts manifolds",
                                 "; importances take at most ", kMaxKernelDimension));
  }
  if (space.size() > kMaxAnalyzedVariables) {
    return Unsuited(absl::StrCat("the space has ", space.size(), " variables with the fixed ones; ",
                                 "importances take at most ", kMaxAnalyzedVariables));
  }
  for (const int position : space.flat_variables()) {
    const Variable& variable = space.variable(position);
    if (variable.kind() == Variable::Kind::kUnordered && variable.levels() > kMaxAnalyzedOptions) {
      return Unsuited(absl::StrCat(space.VariableName(position), " has ", variable.levels(),
                                   " options; importances take at most ", kMaxAnalyzedOptions));
    }
  }
  if (std::ssize(space.rules().parts()) > kMaxAnalyzedRuleParts) {
    return Unsuited(absl::StrCat("the rules have ", space.rules().parts().size(),
                                 " comparisons; importances take at most ", kMaxAnalyzedRuleParts));
  }
  return std::nullopt;
}

std::vector<int> ContourVariables(const Space& space) {
  std::vector<int> positions;
  for (const Input& input : InputsOf(space)) {
    if (!input.is_group) positions.push_back(input.positions[0]);
  }
  return positions;
}

struct Analysis::ContourModels {
  Surroundings around;
  RegionModel model;
  double scale;
  std::map<int, ContourVariable> variables;  // By their positions.
};

Analysis::Analysis(const Trials& trials) {
  std::optional<Refusal> refusal = CheckSpace(trials.space);
  if (!refusal && trials.points.empty()) {
    refusal = Refusal{Refusal::Kind::kTooFewResults, "no trial is completed yet"};
  }
  const std::optional<Region> whole = refusal ? std::nullopt : Region::Whole(trials.space);
  if (!whole) {
    findings_ = Refused(refusal.value_or(Unsuited("too few points keep the rules")), trials);
    return;
  }
  const Region near = whole->Around(trials.points[0], kBoxReach);
  Surroundings around{trials.space, trials.points[0], near.ranges(),
                      SiteCoordinates(trials.space, whole->points())};
  const SiteCoordinates& coordinates = around.coordinates;
  const Sites sites = coordinates.SitesOf(trials.points);
  const RegionSites whole_sites{coordinates.SitesOf(whole->points()), whole->width()};
  const RegionSites near_sites{coordinates.SitesOf(near.points()), near.width()};

  const MetricResults results(sites, trials.values, coordinates.metric());
  const auto fit = [&](const RegionSites& region, const char* if_one_point) {
    if (IsOnePoint(region.sites)) return CheckedFit{.refusal = Unsuited(if_one_point)};
    return FitAndCheck(
        results, region, coordinates,
        {.noisy = trials.noisy, .work = kWorkOfRegion, .expansion = region.width == 1});
  };
  CheckedFit whole_fit = fit(whole_sites, "the rules let no variable change");
  CheckedFit near_fit = fit(near_sites, "no variable can change by a little at the trial");
  findings_.whole = EffectsOf(whole_fit, results.scale(), *whole, whole_sites, coordinates);
  findings_.near = EffectsOf(near_fit, results.scale(), near, near_sites, coordinates);
  if (!findings_.whole.refusal && !findings_.near.refusal) {
    RegionEffects second;
    EstimateEffects(*whole_fit.model, results.scale(), near, coordinates, second);
    findings_.near.refusal = CheckAgreement(findings_.near.effects, second.effects, near_sites);
    if (findings_.near.refusal) findings_.near.effects.clear();
  }

  if (!trials.limits.empty() || !trials.space.rules().texts().empty()) {
    findings_.leeway_refusal = ModelLimits(trials, sites, whole_sites, near_sites, around);
    if (std::string broken = CheckTrialKeepsLimits(trials); !broken.empty()) {
      findings_.leeway_refusal = std::move(broken);
    }
    if (findings_.leeway_refusal.empty()) findings_.leeways = FindLeeways(around, whole->inputs());
  }

  if (findings_.whole.refusal && findings_.near.refusal) return;
  const bool of_whole = !whole_fit.refusal;
  contours_ = std::make_unique<ContourModels>(
      ContourModels{std::move(around), *std::move(of_whole ? whole_fit : near_fit).model,
                    results.scale(), ContourVariablesIn(of_whole ? *whole : near)});
}

Analysis::~Analysis() = default;

std::optional<Contour> Analysis::ContourOf(int x, int y) const {
  if (contours_ == nullptr) return std::nullopt;
  const auto& [around, model, scale, variables] = *contours_;
  return PredictContour(around, model, scale, variables.at(x), variables.at(y));
}

}  // namespace natgrad::importance

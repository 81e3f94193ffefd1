#include "core/local/planning/front/front_step.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>
#include <utility>

#include "core/local/planning/front/gain_model.h"
#include "core/local/planning/front/starts.h"
#include "core/local/planning/steps/design.h"
#include "core/local/planning/steps/step_solver.h"

namespace natgrad {
namespace {

struct Range {
  // Uniform in the logarithm.
  double Draw(Random& random) const { return least * std::pow(greatest / least, random.Uniform()); }

  double least;
  double greatest;
};

// These bound the work of a step. A larger front is searched one part at a time.
constexpr int kMaxModelledMembers = 90;
constexpr int kMaxBoxes = 3'000;

// So many starts are rated, and so many of the best are refined, each in a box whose half width is
// drawn from the range. More of either gained nothing.
constexpr int kStarts = 100;
constexpr int kRefinedStarts = 2;
constexpr Range kRefinementWidths{0.7, 2.8};
constexpr double kWholeRange = 4;

// The refinement moves a start inside the limits, so in choosing the starts to refine, their chance
// of feasibility counts only to this power.
constexpr double kStartFeasibilityPower = 0.3;
// The margin that a refinement keeps from the limits, in standard deviations.
constexpr double kLeastCaution = 0.3;
constexpr double kGreatestCaution = 1.5;

// A point in flight is expected to join the front if it is feasible with this chance.
constexpr double kLeastChanceOfFlight = 0.3;

// How a step looks at the front and the models.
struct Outlook {
  double optimism;  // The factor on the objectives' standard deviations.
  // How far the reference point lies beyond the front, as a share of the front's span. A wide
  // margin rewards extending the ends, and a narrow one filling the gaps.
  double margin;
  double reach;      // How far from the members the step may go.
  bool uses_floors;  // KnownFront::floors, which may be wrong, and so are sometimes ignored.
};

// An ordinary step. In the final phase, its optimism and margin are reduced by a factor.
constexpr double kOptimism = 0.8;
constexpr Range kMargins{0.3, 1.5};
constexpr Range kReachFactors{0.5, 2};
constexpr double kFloorChance = 0.9;
constexpr double kFinalPhaseFactor = 0.3;

// The less an ordinary step would gain, the likelier it gives way to an exploring one. The chance
// is kGreatestExplorationChance / (1 + gain / kHalfExplorationGain), where the gain is a share of
// the front's unit cube.
constexpr double kGreatestExplorationChance = 0.3;
constexpr double kHalfExplorationGain = 1e-3;
// This share of the exploring steps are leaps, and the others are bold.
constexpr double kLeapShare = 0.6;
constexpr int kLeapSamples = 10;
constexpr Range kBoldOptimisms{2, 10};
constexpr Range kBoldMargins{1, 4};

// Its members are in the order of their distance from one that is drawn as the step's focus.
KnownFront FocusedFront(std::span<const StepResult* const> results, std::span<const Values> values,
                        const FrontContext& context) {
  KnownFront front(results, values, context.thresholds);
  front.SortAround(front.DrawLonelyMember(context.random));
  return front;
}

KnownFront ObservedFront(const FrontContext& context) {
  const std::vector<const StepResult*> usable = context.evidence.Usable();
  std::vector<Values> values;
  values.reserve(usable.size());
  for (const StepResult* result : usable) values.push_back(result->outcome.Values());
  return FocusedFront(usable, values, context);
}

// Also sets the anchor, to the member whose worst objective is best.
ChosenResults SelectAroundFront(const FrontContext& context, const KnownFront& front,
                                const LearnedKernels& kernels) {
  const int count = std::min(front.size(), kMaxModelledMembers);
  const auto values = std::span(front.scaled_values()).first(count);
  const auto worst = [](const Values& member) { return std::ranges::max(member); };
  const int middle = std::ranges::min_element(values, {}, worst) - values.begin();
  context.coordinates.SetAnchor(front.members()[middle]->point());
  return SelectAround(context.evidence, context.coordinates,
                      kernels.JointMetric(context.coordinates.dimension()),
                      std::span(front.members()).first(count));
}

class FrontStep {
 public:
  FrontStep(const FrontContext& context, LearnedKernels& kernels)
      : context_(context),
        coordinates_(context.coordinates),
        random_(context.random),
        front_(ObservedFront(context)),
        selection_(SelectAroundFront(context, front_, kernels)),
        models_(selection_, context.merit,
                {.noisy = context.noisy, .result_count = context.evidence.result_count()},
                kernels) {
    if (context.noisy) front_ = PredictedFront();
  }

  Step Plan(FrontReach& reach) const {
    reach.TakeNewResults(context_.evidence, front_);
    const std::optional<Prospect> ordinary = BestProspect(OrdinaryOutlook(reach));
    if (ordinary && !ShouldExplore(ordinary->gain())) {
      return {.point = ordinary->point,
              .purpose = Step::Purpose::kGlobal,
              .expected_gain = ordinary->gain()};
    }
    return {Exploration(), Step::Purpose::kGlobal};
  }

 private:
  // A point with the logarithms of its expected gain if it is feasible, and of the chance of that.
  struct Prospect {
    double gain() const { return std::exp(log_gain + log_chance); }

    Point point;
    double log_gain;
    double log_chance;
  };

  Values PredictedValues(const Eigen::VectorXd& offset) const {
    Values values;
    for (const GaussianProcess* process : models_.objective_processes()) {
      const double value = process->Unwarp(0, process->Means(process->At(offset))[0]);
      values.push_back(std::clamp(value, -DBL_MAX, DBL_MAX));
    }
    return values;
  }

  // Under noise the observed front is made of lucky draws, which no point is expected to beat.
  KnownFront PredictedFront() const {
    std::vector<Values> values;
    for (const auto& offset : selection_.inputs.offsets.colwise()) {
      values.push_back(PredictedValues(offset));
    }
    return FocusedFront(selection_.results, values, context_);
  }

  Outlook OrdinaryOutlook(const FrontReach& reach) const {
    const double factor = context_.final_phase ? kFinalPhaseFactor : 1;
    return {.optimism = factor * kOptimism,
            .margin = factor * kMargins.Draw(random_),
            .reach = reach.radius() * kReachFactors.Draw(random_),
            .uses_floors = random_.Uniform() < kFloorChance};
  }

  bool ShouldExplore(double ordinary_gain) const {
    const double chance = kGreatestExplorationChance / (1 + ordinary_gain / kHalfExplorationGain);
    return !context_.final_phase && random_.Uniform() < chance;
  }

  Point Exploration() const {
    if (random_.Uniform() < kLeapShare) return Leap();
    const Outlook bold{.optimism = kBoldOptimisms.Draw(random_),
                       .margin = kBoldMargins.Draw(random_),
                       .reach = kInfinity,
                       .uses_floors = random_.Below(2) == 0};
    if (const std::optional<Prospect> prospect = BestProspect(bold)) return prospect->point;
    return SpreadInBox(Box::Around(coordinates_, kWholeRange), coordinates_, context_.evidence,
                       random_);
  }

  // A leap ignores the predicted objectives, since the models can be sure that there is no other
  // part of the front when there is. It seeks a point that is little known, and probably feasible.
  Point Leap() const {
    const auto& processes = models_.objective_processes();
    Point best;
    double best_score = -kInfinity;
    for (int i = 0; i < kLeapSamples; ++i) {
      Point point = DrawLeap(front_.members().front()->point(), coordinates_, random_);
      const Eigen::VectorXd offset = coordinates_.Offset(point);
      const GaussianProcess& process = *processes[i % processes.size()];
      const double score = std::log(process.VarianceShare(process.At(offset), nullptr)) / 2 +
                           models_.LogChanceOfFeasibility(offset);
      if (i > 0 && !(score > best_score)) continue;
      best_score = score;
      best = std::move(point);
    }
    return best;
  }

  // Returns the new point with the greatest expected gain, or nothing if no new one was found.
  std::optional<Prospect> BestProspect(const Outlook& outlook) const {
    std::vector<Values> covered = ExpectedOfFlights();
    const int flight_count = covered.size();
    covered.insert(covered.end(), front_.scaled_values().begin(), front_.scaled_values().end());
    Values floors = front_.floors();
    if (!outlook.uses_floors) std::ranges::fill(floors, -kInfinity);
    const OpenRegion region(covered, floors, DrawReference(outlook.margin), kMaxBoxes);
    const GainModel gain(models_.objective_processes(), front_, region);

    const int member_count =
        std::clamp(region.member_count() - flight_count, 1, kMaxModelledMembers);
    std::vector<Prospect> prospects = RatedStarts(gain, outlook, member_count);
    StepSolver solver(coordinates_, models_, gain, context_.evidence, random_);
    for (int i = std::min<int>(kRefinedStarts, prospects.size()) - 1; i >= 0; --i) {
      const RiskAttitude attitude{.optimism = outlook.optimism,
                                  .caution = random_.Uniform(kLeastCaution, kGreatestCaution)};
      const Box box = BoxAround(prospects[i].point, outlook.reach);
      if (auto refined = solver.SolveFrom(box, attitude, prospects[i].point)) {
        Keep({std::move(refined->point), -refined->score,
              models_.LogChanceOfFeasibility(refined->offset)},
             prospects);
      }
    }
    SortByGain(/*feasibility_power=*/1, prospects);
    for (Prospect& prospect : prospects) {
      if (context_.noisy || !context_.evidence.Has(prospect.point)) return std::move(prospect);
    }
    return std::nullopt;
  }

  // The points in flight count as members at their predicted values, so that workers fill
  // different gaps.
  std::vector<Values> ExpectedOfFlights() const {
    std::vector<Values> expected;
    for (const auto& offset : selection_.pending.colwise()) {
      if (!(models_.LogChanceOfFeasibility(offset) >= std::log(kLeastChanceOfFlight))) continue;
      Values values = PredictedValues(offset);
      for (int j = 0; j < values.size(); ++j) values[j] = front_.Scaled(j, values[j]);
      expected.push_back(std::move(values));
    }
    return expected;
  }

  // While no member is within the thresholds they may be out of reach, so half of the steps ignore
  // them.
  Values DrawReference(double margin) const {
    Values reference(context_.thresholds.size(), 1 + margin);
    if (!front_.is_within_thresholds() && random_.Below(2) == 0) return reference;
    for (int j = 0; j < reference.size(); ++j) {
      reference[j] = std::min(reference[j], front_.Scaled(j, context_.thresholds[j]));
    }
    return reference;
  }

  // Returns them in the order in which they deserve a refinement.
  std::vector<Prospect> RatedStarts(const GainModel& gain, const Outlook& outlook,
                                    int member_count) const {
    std::vector<Prospect> starts;
    for (int left = kStarts; left > 0; --left) {
      Point point = DrawStart(front_, member_count, outlook.reach, coordinates_, random_);
      const Eigen::VectorXd offset = coordinates_.Offset(point);
      Keep({std::move(point), -gain.Score(offset, outlook.optimism, nullptr),
            models_.LogChanceOfFeasibility(offset)},
           starts);
    }
    SortByGain(kStartFeasibilityPower, starts);
    return starts;
  }

  // Drops a prospect for which the models have no finite prediction.
  static void Keep(Prospect prospect, std::vector<Prospect>& prospects) {
    if (std::isfinite(prospect.log_gain + prospect.log_chance)) {
      prospects.push_back(std::move(prospect));
    }
  }

  static void SortByGain(double feasibility_power, std::vector<Prospect>& prospects) {
    std::ranges::stable_sort(prospects, {}, [&](const Prospect& prospect) {
      return -prospect.log_gain - feasibility_power * prospect.log_chance;
    });
  }

  Box BoxAround(const Point& start, double reach) const {
    const Eigen::ArrayXd offset = coordinates_.Offset(start);
    const double half_width = std::min(reach, kRefinementWidths.Draw(random_));
    Box box = Box::Around(coordinates_, kWholeRange + offset.abs().maxCoeff());
    box.lower = box.lower.cwiseMax((offset - half_width).matrix()).cwiseMin(box.upper);
    box.upper = box.upper.cwiseMin((offset + half_width).matrix()).cwiseMax(box.lower);
    return box;
  }

  const FrontContext& context_;
  const StepSpace& coordinates_;
  Random& random_;
  KnownFront front_;
  const ChosenResults selection_;
  const OutputModels models_;
};

}  // namespace

Step PlanFrontStep(const FrontContext& context, FrontReach& reach, LearnedKernels& kernels) {
  return FrontStep(context, kernels).Plan(reach);
}

}  // namespace natgrad

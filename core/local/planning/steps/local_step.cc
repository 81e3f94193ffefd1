#include "core/local/planning/steps/local_step.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "core/local/planning/models/told_gradients.h"
#include "core/local/planning/steps/step_solver.h"

namespace natgrad {
namespace {

// planner.h says how the constants of this folder were chosen. "Optimism" and "caution" are the
// numbers of standard deviations in a RiskAttitude (step_solver.h).
//
// The box's widths follow the kernels' length scales to this power, within a factor of e.
constexpr double kBoxShapePower = 0.5;

// The region widens until each output varies in it by this many times its roughness. The variation
// is measured at a few random points.
constexpr double kLeastSignalToRoughness = 3;
constexpr int kVariationSamples = 5;

// Each descent draws its optimism and its caution from these, since no single value suits every
// problem. Optimism is reduced under limits, where it spends steps on infeasible points, and again
// in the final phase. There, greater caution lands the steps just inside the limits.
constexpr std::array kOptimisms = {0.0, 0.3, 1.0};
constexpr double kOptimismReduction = 0.3;
// With conditions it is raised, so that a branch gets a try before its own parameters are tuned.
// Tuned on bench/conditional.py.
constexpr double kConditionalOptimismFactor = 2.5;
// Added once trials are stopped early, since a bold step that fails then costs only part of a run.
// Tuned on bench/early_stopping.py.
constexpr double kOptimismWithStops = 0.7;
constexpr std::array kCautions = {0.0, 0.1, 0.3};
constexpr std::array kFinalCautions = {1.0, 2.0};
// The anchor may be infeasible. Caution grows with each infeasible descent, so that the best
// feasible result, which is what a user who stops early gets, stays close behind it.
constexpr double kCautionPerInfeasibleDescent = 0.04;
constexpr double kFinalCautionPerInfeasibleDescent = 0.1;
constexpr double kGreatestAddedCaution = 3;
// Added to the caution of every step until a result is feasible.
constexpr double kCautionUntilFeasible = 1;
// The models treat points in flight as evaluated, so their standard deviations are too small for a
// safety margin. The factor was tuned on the op-amp with eight workers.
constexpr double kCautionFactorWithFlights = 2.5;

// A descent shorter than this share of the radius teaches the models little, and may give way to a
// bolder one. Without limits, that is one with more optimism.
constexpr double kShortStepShare = 0.05;
constexpr double kShortStepOptimism = 2;
// Under limits, short steps come from caution: the safety margins grow with the distance, so the
// search crawls along the boundary. A step shorter than this share of the radius may give way to a
// "daring" one, which has no margins. That one must promise several times the gain.
constexpr double kShortConstrainedStepShare = 0.25;
constexpr RiskAttitude kDaring{.optimism = 0.3, .caution = -0.5};
constexpr double kDaringGainFactor = 3;
// After more infeasible descents in a row than this, the next one must try to land inside.
constexpr int kMaxDaringMisses = 6;
constexpr int kMaxFinalDaringMisses = 1;

// A descent counts as this many more stalls if the models expect no gain from it, and it is shorter
// than this share of the radius.
constexpr int kStallsForNoExpectedGain = 2;
constexpr double kInteriorStepShare = 0.5;
constexpr double kOffBoundaryOptimism = 4;

// A point in flight makes a candidate redundant ("covers" it) if their distance is less than this
// share of the candidate's step.
constexpr double kCoveredShare = 0.2;

// This share of the probes are bold descents, in a box up to twice as wide.
constexpr double kBoldShare = 0.65;
constexpr double kLeastBoldOptimism = 1;
constexpr double kGreatestBoldOptimism = 3;
constexpr double kLeastBoldCaution = -1.5;
constexpr double kGreatestBoldCaution = 1;
constexpr int kBoldSamples = 10;

// The other probes lie around the covered descent, within a share of its step.
constexpr double kNearbyShare = 0.3;
constexpr double kLeastNearbyShare = 0.03;
constexpr int kNearbySamples = 20;

// The least number of random samples in a space with choices, since only samples change a choice.
constexpr int kChoiceSamples = 50;

class LocalStep {
 public:
  LocalStep(const StepContext& context, TrustRegion& region, LearnedKernels& kernels)
      : context_(context),
        coordinates_(context.coordinates),
        random_(context.random),
        region_(region),
        metric_(kernels.JointMetric(coordinates_.dimension())),
        selection_(SelectNearest(context.evidence, coordinates_, metric_, context.noisy)),
        models_(selection_, context.merit,
                {.noisy = context.noisy, .result_count = context.evidence.result_count()}, kernels),
        from_gradients_(UsesToldGradients()
                            ? ModelOfToldGradients(selection_, coordinates_, region.radius())
                            : nullptr) {}

  Step Plan(double tolerance) {
    if (RoughnessHidesShape()) region_.Widen();
    if (context_.noisy) RecenterAtOptimum();
    const std::optional<Candidate> descent = Solve(TrustBox(1), DescentAttitude(), 0);
    if (!descent || IsCovered(*descent)) {
      if (context_.evidence.in_flight().empty()) region_.AddStalls(1);
      return StepTo(Probe(descent), Step::Purpose::kProbe);
    }
    if (const auto bolder = Bolder(*descent, tolerance)) {
      return StepTo(bolder->point, Step::Purpose::kDescent);
    }
    if (objective().Gain(descent->offset) < tolerance &&
        ShareOfRadius(descent->offset) < kInteriorStepShare && region_.outcome().feasible()) {
      if (const auto look = LookOffBoundary()) {
        region_.AddStalls(1);
        return StepTo(look->point, Step::Purpose::kProbe);
      }
      region_.AddStalls(kStallsForNoExpectedGain);
    }
    return StepTo(descent->point, Step::Purpose::kDescent);
  }

 private:
  // Gradients say nothing about discrete variables. If there are any, half of the steps use the
  // model of the values instead.
  bool UsesToldGradients() const {
    if (context_.noisy || selection_.results.front()->outcome.gradient.empty()) return false;
    return coordinates_.discrete_dimension() == 0 || random_.Below(2) == 0;
  }

  double ShareOfRadius(const Eigen::VectorXd& offset) const {
    return offset.lpNorm<Eigen::Infinity>() / region_.radius();
  }

  // A step to take instead of a short descent, if there is one.
  std::optional<Candidate> Bolder(const Candidate& descent, double tolerance) const {
    const double gain = objective().Gain(descent.offset);
    if (models_.limit_count() == 0) {
      // Residuals and gradients give accurate short steps.
      const bool accurate = from_gradients_ || objective().is_sum_of_squares();
      if (ShareOfRadius(descent.offset) >= kShortStepShare || gain < tolerance || accurate ||
          context_.final_phase) {
        return std::nullopt;
      }
      return Solve(TrustBox(0.5), {.optimism = kShortStepOptimism}, kBoldSamples);
    }
    // With discrete variables, steps are short because the best levels have been found, and not
    // because of the margins.
    if (coordinates_.discrete_dimension() > 0) return std::nullopt;
    // Half of the final phase's steps must aim inside the limits, and so must a step that follows
    // too many infeasible ones.
    const int max_misses = context_.final_phase ? kMaxFinalDaringMisses : kMaxDaringMisses;
    if (ShareOfRadius(descent.offset) >= kShortConstrainedStepShare ||
        !context_.merit.any_feasible() || region_.infeasible_descents() > max_misses ||
        (context_.final_phase && random_.Below(2) == 0)) {
      return std::nullopt;
    }
    const double needed = kDaringGainFactor * std::max(gain, objective().Roughness());
    std::optional<Candidate> daring = Solve(TrustBox(1), kDaring, 0);
    if (daring && objective().Gain(daring->offset) <= std::max(needed, tolerance)) daring.reset();
    return daring;
  }

  // Under rules, steps land exactly on a boundary, such as a face of a mixture, and stay there. The
  // models then know little about leaving it. So half of the descents that promise no gain give way
  // to a very optimistic step.
  std::optional<Candidate> LookOffBoundary() const {
    if (!coordinates_.has_rules() || random_.Below(2) == 0) return std::nullopt;
    return Solve(TrustBox(1), {.optimism = kOffBoundaryOptimism}, kBoldSamples);
  }

  const ObjectiveModel& objective() const {
    return from_gradients_ ? *from_gradients_ : models_.objective();
  }

  // The trust region as a box, with its radius multiplied by `factor`.
  Box TrustBox(double factor) const {
    const Eigen::ArrayXd log_lengths = -0.5 * metric_.diagonal().array().log();
    const Eigen::VectorXd shape =
        (kBoxShapePower * (log_lengths - log_lengths.mean())).max(-1).min(1).exp();
    Box box = Box::Around(coordinates_, factor * region_.radius() * shape);
    if (from_gradients_) box.FreezeLevels(coordinates_);
    return box;
  }

  // Whether the region is so small that roughness hides the variation of the objective, or of a
  // constraint that is nearly binding.
  bool RoughnessHidesShape() const {
    const Box box = TrustBox(1);
    std::array<Eigen::VectorXd, kVariationSamples> offsets;
    for (auto& offset : offsets) offset = coordinates_.Offset(box.Sample(coordinates_, random_));
    const auto is_hidden = [&](const auto& change_at, double roughness) {
      double variation = 0;
      for (const auto& offset : offsets) variation += std::abs(change_at(offset)) / offsets.size();
      return variation < kLeastSignalToRoughness * roughness;
    };
    const Eigen::VectorXd anchor = Eigen::VectorXd::Zero(coordinates_.dimension());
    for (int j = 0; j < models_.limit_count(); ++j) {
      const double limit = models_.Limit(j, anchor, 0, nullptr);
      const double roughness = models_.ConstraintRoughness(j, anchor);
      const auto change_at = [&](const auto& x) { return models_.Limit(j, x, 0, nullptr) - limit; };
      if (limit > -kLeastSignalToRoughness * roughness && is_hidden(change_at, roughness))
        return true;
    }
    return is_hidden([&](const auto& x) { return objective().Gain(x); }, objective().Roughness());
  }

  void RecenterAtOptimum() {
    const RiskAttitude cautious{.caution = kFinalCautions.front(), .may_repeat = true};
    if (const auto optimum = Solve(TrustBox(1), cautious, 0)) region_.Recenter(optimum->point);
  }

  template <size_t kCount>
  double OneOf(const std::array<double, kCount>& numbers) const {
    return numbers[random_.Below(kCount)];
  }

  double CautionFactor() const {
    return context_.evidence.in_flight().empty() ? 1 : kCautionFactorWithFlights;
  }

  RiskAttitude DescentAttitude() const {
    RiskAttitude attitude{.optimism = objective().is_sum_of_squares() ? 0 : OneOf(kOptimisms)};
    if (selection_.with_guesses && !objective().is_sum_of_squares()) {
      attitude.optimism += kOptimismWithStops;
    }
    if (coordinates_.has_conditions()) attitude.optimism *= kConditionalOptimismFactor;
    if (models_.limit_count() > 0) attitude.optimism *= kOptimismReduction;
    if (context_.final_phase) attitude.optimism *= kOptimismReduction;
    attitude.caution =
        context_.final_phase ? OneOf(kFinalCautions) : CautionFactor() * OneOf(kCautions);
    const double per_miss =
        context_.final_phase ? kFinalCautionPerInfeasibleDescent : kCautionPerInfeasibleDescent;
    attitude.caution += std::min(per_miss * region_.infeasible_descents(), kGreatestAddedCaution);
    return attitude;
  }

  std::optional<Candidate> Solve(const Box& box, RiskAttitude attitude, int samples) const {
    if (!context_.merit.any_feasible()) attitude.caution += CautionFactor() * kCautionUntilFeasible;
    if (!coordinates_.choices().empty()) samples = std::max(samples, kChoiceSamples);
    StepSolver solver(coordinates_, models_, objective(), context_.evidence, random_);
    std::optional<Candidate> best = solver.Solve(box, attitude, samples);
    if (!best || best->violation == 0 || ShareOfRadius(best->offset) >= kShortConstrainedStepShare)
      return best;
    // With the safety margins no point is feasible. The margins are smallest near known results, so
    // the solver has stayed there, where a step teaches nothing. Solve again without margins.
    attitude.caution = kDaring.caution;
    std::optional<Candidate> daring = solver.Solve(box, attitude, samples);
    return daring && daring->violation == 0 ? daring : best;
  }

  bool IsCovered(const Candidate& candidate) const {
    const Eigen::MatrixXd& pending = selection_.pending;
    return pending.cols() > 0 &&
           (pending.colwise() - candidate.offset).colwise().norm().minCoeff() <
               kCoveredShare * candidate.offset.norm();
  }

  Point Probe(const std::optional<Candidate>& descent) const {
    if (random_.Uniform() < kBoldShare) {
      const RiskAttitude bold{
          .optimism = random_.Uniform(kLeastBoldOptimism, kGreatestBoldOptimism),
          .caution = random_.Uniform(kLeastBoldCaution, kGreatestBoldCaution)};
      const auto probe = Solve(TrustBox(std::exp2(random_.Uniform())), bold, kBoldSamples);
      if (probe && !IsCovered(*probe)) return probe->point;
    }
    const bool has_reals = coordinates_.discrete_dimension() < coordinates_.dimension();
    return LeastKnownIn(descent && has_reals ? BoxAround(descent->offset) : TrustBox(1));
  }

  // A small box around a descent, since the next descent will need the outputs' slopes there.
  Box BoxAround(const Eigen::VectorXd& descent) const {
    const double share = std::clamp(kNearbyShare * ShareOfRadius(descent), kLeastNearbyShare, 1.0);
    const Box trusted = TrustBox(1);
    const Eigen::VectorXd half_widths = share / 2 * (trusted.upper - trusted.lower);
    Box box = TrustBox(2);
    box.lower = box.lower.cwiseMax(descent - half_widths).cwiseMin(box.upper);
    box.upper = box.upper.cwiseMin(descent + half_widths).cwiseMax(box.lower);
    return box;
  }

  // Returns the new point with the greatest predictive variance, among a few samples of the box.
  Point LeastKnownIn(const Box& box) const {
    const GaussianProcess& process = models_.objective_process();
    Point least_known = box.Sample(coordinates_, random_);
    double greatest = -kInfinity;
    for (int left = kNearbySamples; left > 0; --left) {
      Point sample = box.Sample(coordinates_, random_);
      const double variance =
          process.VarianceShare(process.At(coordinates_.Offset(sample)), nullptr);
      if (variance > greatest && !context_.evidence.Has(sample)) {
        greatest = variance;
        least_known = std::move(sample);
      }
    }
    return least_known;
  }

  Step StepTo(Point point, Step::Purpose purpose) const {
    return {std::move(point), purpose, region_.number(), region_.radius()};
  }

  const StepContext& context_;
  const StepSpace& coordinates_;
  Random& random_;
  TrustRegion& region_;
  const Eigen::MatrixXd metric_;
  const ChosenResults selection_;
  const OutputModels models_;
  const std::unique_ptr<ObjectiveModel> from_gradients_;
};

}  // namespace

Step PlanLocalStep(const StepContext& context, TrustRegion& region, double tolerance,
                   LearnedKernels& kernels) {
  return LocalStep(context, region, kernels).Plan(tolerance);
}

}  // namespace natgrad

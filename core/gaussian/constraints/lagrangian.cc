#include "core/gaussian/constraints/lagrangian.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linear/kernels.h"
#include "core/model/quadratic_program.h"

namespace natgrad {
namespace {

// Added to the diagonal of the Gram matrix, whose entries are at most 1, so that the multipliers
// are unique and finite when constraints are redundant or contradict each other. The ridge pulls
// towards the previous multipliers, since a pull to zero would soften the constraints.
constexpr double kRidge = 1e-9;
// A floor on the standard deviation of f + lambda' g, which is zero if all functions are linear. It
// keeps the curvature positive.
constexpr double kLeastSpread = 1e-8;

// Memory limits, in doubles. The remembered positions take at most 80 MB. Results beyond the number
// that the model needs are kept only up to 8 MB.
constexpr int kMaxRememberedNumbers = 10'000'000;
constexpr int kMaxSpareNumbers = 1'000'000;

// The remaining constants are heuristics with no derivation. bench/bbob_constrained.py measures
// their effect.

// The model is fitted to at least this many results, and more for each independent constraint. More
// results give steadier multipliers, but reach back to where the distribution no longer is.
constexpr int kBaseResults = 20;
constexpr int kResultsPerConstraint = 3;
// The trust region's radius as a share of sqrt(n + 2), about the length of a whitened sample. A
// smaller radius means a stiffer penalty, which narrows the search too early on multimodal
// problems.
constexpr double kTrustRadiusShare = 0.6;
// How often the multipliers and the curvature are recomputed from each other.
constexpr int kCurvatureRounds = 2;
// The longest step of a probe, in multiples of MaxInjectedLength.
constexpr double kMaxProbeLength = 3;
// A probe is computed with this multiple of the curvature, which shortens its step along the
// constraints.
constexpr double kProbeCaution = 2;

// A probe aims inside each constraint by this multiple of the recent prediction error. A wider
// margin makes more probes feasible, but their values worse.
constexpr double kProbeMargin = 2;
// The running mean of that error, in standard deviations: its first value, the least error that is
// counted, and the weight of the newest probe.
constexpr double kFirstProbeError = 0.1;
constexpr double kLeastProbeError = 1e-5;
constexpr double kProbeErrorRate = 0.4;

}  // namespace

// The quadratic program behind the multipliers: minimize the linearized objective plus curvature
// |step|^2 / 2, subject to the linearized constraints. It is solved in its dual form, which needs
// only the inner products of the gradients.
class Lagrangian::Subproblem {
 public:
  explicit Subproblem(const LocalModel& model)
      : model_(model),
        gram_(TransposedProduct(model.slopes, model.slopes)),
        conflicts_(-TransposedProduct(model.slopes, model.value_slope)) {
    gram_.diagonal().array() += kRidge;
  }

  // Returns the optimal multipliers. `levels` are the constraints' standardized values where the
  // step starts, and `last` is the previous solution.
  Eigen::VectorXd Multipliers(const Eigen::VectorXd& levels, double curvature,
                              const Eigen::VectorXd& last) const {
    return MinimizeNonNegative(gram_, conflicts_ + curvature * levels + kRidge * last, last);
  }

  // The gradient of f + lambda' g, represented as LocalModel represents gradients.
  Eigen::VectorXd Slope(const Eigen::VectorXd& multipliers) const {
    return model_.value_slope + model_.slopes.lazyProduct(multipliers);
  }

 private:
  const LocalModel& model_;
  Eigen::MatrixXd gram_;       // The inner products of the constraints' gradients.
  Eigen::VectorXd conflicts_;  // Minus their inner products with the objective's gradient.
};

void Lagrangian::Rerank(std::vector<ScoredSample>& ranked) {
  const int first_fresh = Remember(ranked);
  const std::optional<LocalModel> model = LocalModel::Fit(outcomes_);
  if (!model || model->rows.back() < first_fresh) {
    std::ranges::fill(multipliers_, 0);
    feasible_probe_.reset();
    return;
  }
  // The model's rows that belong to this generation.
  const std::vector<int> fresh(std::ranges::lower_bound(model->rows, first_fresh),
                               model->rows.end());
  const Subproblem subproblem(*model);
  const Eigen::VectorXd multipliers = SolveMultipliers(*model, subproblem, fresh);
  for (ScoredSample& scored : ranked) {
    Outcome& outcome = scored.outcome;
    if (outcome.failed) continue;
    outcome.value = Score(*model, multipliers, outcome);
    outcome.constraints = {model->FlagViolation(outcome)};
  }
  Rank(ranked);
  probe_ = MakeProbe(*model, subproblem, multipliers, MeanWeights(*model, multipliers, fresh));
}

// Appends the generation's successful results to the recent ones, drops the oldest, and returns the
// index of the first new one. A generation that is too large to keep is represented by evenly
// spaced ranks.
int Lagrangian::Remember(std::span<const ScoredSample> ranked) {
  const int64_t successes = std::ranges::count_if(
      ranked, [](const ScoredSample& scored) { return !scored.outcome.failed; });
  if (successes == 0) return outcomes_.size();
  const int count = ranked.front().outcome.constraints.size();
  multipliers_.resize(count);
  probe_errors_.resize(count, kFirstProbeError);
  const int dimension = ranked.front().sample.position().size();
  const int independent = std::min({count, dimension, kMaxMultipliers});
  const int needed = std::min(kBaseResults + kResultsPerConstraint * independent,
                              kMaxRememberedNumbers / dimension);
  const int added =
      std::min<int64_t>(successes, std::max(needed, kMaxSpareNumbers / (dimension + count)));
  const int surplus = std::max<int>(std::ssize(outcomes_) + added - std::max(added, needed), 0);
  outcomes_.erase(outcomes_.begin(), outcomes_.begin() + surplus);
  positions_.erase(positions_.begin(), positions_.begin() + surplus);
  for (int i = 0; i < added; ++i) {
    const ScoredSample& scored = ranked[(2 * i + 1) * successes / added / 2];
    outcomes_.push_back(scored.outcome);
    positions_.emplace_back(scored.sample.position());
  }
  return outcomes_.size() - added;
}

// Updates the curvature and the multipliers, and returns the multipliers in standardized units. The
// subproblem's step has the length |gradient of f + lambda' g| / curvature, so the curvature that
// puts it on the trust region's edge is that norm over the radius. The norm depends a little on the
// multipliers, so the two are computed in turn.
Eigen::VectorXd Lagrangian::SolveMultipliers(const LocalModel& model, const Subproblem& subproblem,
                                             std::span<const int> fresh) {
  const int count = model.slopes.cols();
  Eigen::VectorXd levels = Eigen::VectorXd::Zero(count);
  Eigen::VectorXd multipliers(count);
  for (int i = 0; i < count; ++i) {
    const auto& [index, scale] = model.near[i];
    for (const int row : fresh) levels[i] += scale.Scaled(outcomes_[row].constraints[index]);
    multipliers[i] = multipliers_[index] > 0 ? 1 : 0;
  }
  levels /= fresh.size();

  const double radius = kTrustRadiusShare * std::sqrt(positions_.back().size() + 2);
  for (int round = 0; round < kCurvatureRounds; ++round) {
    multipliers = subproblem.Multipliers(levels, curvature_, multipliers);
    curvature_ = std::clamp(subproblem.Slope(multipliers).norm(), kLeastSpread, 1.0) / radius;
  }
  multipliers = subproblem.Multipliers(levels, curvature_, multipliers);

  std::ranges::fill(multipliers_, 0);
  for (int i = 0; i < count; ++i) {
    const auto& [index, scale] = model.near[i];
    multipliers_[index] = multipliers[i] * model.value.half_deviation / scale.half_deviation;
  }
  return multipliers;
}

// The augmented Lagrangian of one outcome. A constraint without a multiplier gets only the penalty.
double Lagrangian::Score(const LocalModel& model, const Eigen::VectorXd& multipliers,
                         const Outcome& outcome) const {
  double score = model.value.Standardized(outcome.value);
  for (int i = 0; i < model.near.size(); ++i) {
    const auto& [index, scale] = model.near[i];
    const double multiplier = i < multipliers.size() ? multipliers[i] : 0;
    const double level =
        std::max(scale.Scaled(outcome.constraints[index]), -multiplier / curvature_);
    score += level * (multiplier + curvature_ * level / 2);
  }
  return score;
}

// Returns a weight for each remembered result: the logarithmic weights of CMA-ES on the better half
// of the `fresh` rows by their score, and zero elsewhere.
Eigen::VectorXd Lagrangian::MeanWeights(const LocalModel& model, const Eigen::VectorXd& multipliers,
                                        std::vector<int> fresh) const {
  std::vector<double> scores(outcomes_.size());
  for (const int row : fresh) scores[row] = Score(model, multipliers, outcomes_[row]);
  std::ranges::stable_sort(fresh, {}, [&](int row) { return scores[row]; });
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(std::ssize(outcomes_));
  const int half = (fresh.size() + 1) / 2;
  for (int rank = 0; rank < half; ++rank)
    weights[fresh[rank]] = std::log((half + 0.5) / (rank + 1));
  return weights / weights.sum();
}

// The probe is the weighted mean of the generation plus the subproblem's step from there. Both are
// expressed as weights on recent positions that sum to 1, so the same weights on the constraints'
// values predict a linear constraint exactly.
std::optional<Lagrangian::Probe> Lagrangian::MakeProbe(const LocalModel& model,
                                                       const Subproblem& subproblem,
                                                       const Eigen::VectorXd& multipliers,
                                                       Eigen::VectorXd weights) const {
  const int count = multipliers.size();
  const auto predict = [&](int i) {
    const auto& [index, scale] = model.near[i];
    double level = 0;
    for (const int row : model.rows) {
      level += weights[row] * scale.Standardized(outcomes_[row].constraints[index]);
    }
    return level + scale.Scaled(scale.center);
  };
  Eigen::VectorXd levels(count);
  for (int i = 0; i < count; ++i)
    levels[i] = predict(i) + kProbeMargin * probe_errors_[model.near[i].index];
  const double curvature = kProbeCaution * curvature_;
  Eigen::VectorXd step =
      subproblem.Slope(subproblem.Multipliers(levels, curvature, multipliers)) / -curvature;
  step.array() -= step.mean();
  const Eigen::VectorXd& origin = positions_[model.rows.back()];
  const double longest = kMaxProbeLength * MaxInjectedLength(origin.size());
  step *= longest / std::max(longest, step.norm()) / std::sqrt(model.rows.size());
  for (int i = 0; i < model.rows.size(); ++i) weights[model.rows[i]] += step[i];

  Probe probe{.position = Eigen::VectorXd::Zero(origin.size())};
  for (const int row : model.rows) probe.position += weights[row] * (positions_[row] - origin);
  probe.position += origin;
  if (!probe.position.allFinite()) return std::nullopt;
  for (int i = 0; i < count; ++i) {
    const auto& [index, scale] = model.near[i];
    probe.predictions.push_back({index, scale.half_deviation, predict(i)});
  }
  return probe;
}

Sample Lagrangian::TakeProbe(Ticket ticket) {
  Sample sample(probe_->position.size());
  sample.mutable_whitened().setZero();
  sample.mutable_step().setZero();
  sample.mutable_position() = probe_->position;
  probes_in_flight_.emplace(ticket, *std::exchange(probe_, std::nullopt));
  return sample;
}

void Lagrangian::ObserveProbe(Ticket ticket, const Outcome& outcome) {
  auto landed = probes_in_flight_.extract(ticket);
  if (landed.empty() || outcome.failed) return;
  for (const auto& [index, half_deviation, level] : landed.mapped().predictions) {
    const Standardizer scale{.half_deviation = half_deviation};
    const double excess = scale.Scaled(outcome.constraints[index]) - level;
    // A constraint that came out safer than predicted counts with half of its error.
    const double error = std::clamp(std::max(excess, -excess / 2), kLeastProbeError, 1.0);
    probe_errors_[index] += kProbeErrorRate * (error - probe_errors_[index]);
  }
  if (outcome.feasible()) feasible_probe_ = std::move(landed.mapped().position);
}

}  // namespace natgrad

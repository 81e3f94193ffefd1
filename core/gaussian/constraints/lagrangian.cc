#include "core/gaussian/constraints/lagrangian.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/linear/kernels.h"
#include "core/model/quadratic_program.h"

namespace natgrad {
namespace {

// Keeps the multipliers unique and finite when constraints are redundant or contradict each other.
// It pulls towards the last solution, since a pull to zero would soften the constraints.
constexpr double kRidge = 1e-9;
// Stands for the spread of f + lambda' g where all functions are linear.
constexpr double kLeastSpread = 1e-8;

// Positions take 80 MB at most. Those beyond what the multipliers need take 8 MB at most.
constexpr int kMaxRememberedNumbers = 10'000'000;
constexpr int kMaxSpareNumbers = 1'000'000;

// A factor on the curvature, which shortens the probe's step along the constraints.
constexpr double kProbeCaution = 2;

// A probe aims so many of its recent errors inside each constraint.
constexpr double kProbeMargin = 2;
constexpr double kFirstProbeError = 0.1;
constexpr double kLeastProbeError = 1e-5;
constexpr double kProbeErrorRate = 0.4;

}  // namespace

// To minimize the linearized value plus curvature |step|^2 / 2 within the linearized constraints.
class Lagrangian::Subproblem {
 public:
  explicit Subproblem(const LocalModel& model)
      : model_(model),
        gram_(TransposedProduct(model.slopes, model.slopes)),
        opposition_(-TransposedProduct(model.slopes, model.value_slope)) {
    gram_.diagonal().array() += kRidge;
  }

  // `levels` are the constraints where the step starts.
  Eigen::VectorXd Multipliers(const Eigen::VectorXd& levels, double curvature,
                              const Eigen::VectorXd& last) const {
    return MinimizeNonNegative(gram_, opposition_ + curvature * levels + kRidge * last, last);
  }

  // Of f + lambda' g, over the model's rows.
  Eigen::VectorXd Slope(const Eigen::VectorXd& multipliers) const {
    return model_.value_slope + model_.slopes.lazyProduct(multipliers);
  }

 private:
  const LocalModel& model_;
  Eigen::MatrixXd gram_;
  Eigen::VectorXd opposition_;
};

void Lagrangian::Rerank(std::vector<ScoredSample>& ranked) {
  const int first_fresh = Remember(ranked);
  const std::optional<LocalModel> model = LocalModel::Fit(outcomes_);
  if (!model || model->rows.back() < first_fresh) {
    std::ranges::fill(multipliers_, 0);
    feasible_probe_.reset();
    return;
  }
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

// Returns the place of the generation's first success. A generation that is too large to remember
// is represented by evenly spaced ranks.
int Lagrangian::Remember(std::span<const ScoredSample> ranked) {
  const int64_t successes = std::ranges::count_if(
      ranked, [](const ScoredSample& scored) { return !scored.outcome.failed; });
  if (successes == 0) return outcomes_.size();
  const int count = ranked.front().outcome.constraints.size();
  multipliers_.resize(count);
  errors_.resize(count, kFirstProbeError);
  const int dimension = ranked.front().sample.position().size();
  const int independent = std::min({count, dimension, kMaxMultipliers});
  const int needed = std::min(20 + 3 * independent, kMaxRememberedNumbers / dimension);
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

// On a quadratic of curvature h in n dimensions, the spread grows as h sqrt(n). So the
// spread that the multipliers leave tells the curvature, which in turn changes them a little.
Eigen::VectorXd Lagrangian::SolveMultipliers(const LocalModel& model, const Subproblem& subproblem,
                                             std::span<const int> fresh) {
  const int count = model.slopes.cols();
  Eigen::VectorXd levels = Eigen::VectorXd::Zero(count);
  Eigen::VectorXd multipliers(count);
  for (int i = 0; i < count; ++i) {
    const auto& [index, scale] = model.near[i];
    for (const int row : fresh) levels[i] += scale.Size(outcomes_[row].constraints[index]);
    multipliers[i] = multipliers_[index] > 0 ? 1 : 0;
  }
  levels /= fresh.size();

  const double radius = 0.6 * std::sqrt(positions_.back().size() + 2);
  for (int round = 0; round < 2; ++round) {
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

double Lagrangian::Score(const LocalModel& model, const Eigen::VectorXd& multipliers,
                         const Outcome& outcome) const {
  double score = model.value.Deviation(outcome.value);
  for (int i = 0; i < model.near.size(); ++i) {
    const auto& [index, scale] = model.near[i];
    const double multiplier = i < multipliers.size() ? multipliers[i] : 0;
    const double level = std::max(scale.Size(outcome.constraints[index]), -multiplier / curvature_);
    score += level * (multiplier + curvature_ * level / 2);
  }
  return score;
}

// Over all remembered results: the usual weights on the generation's better half.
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

// The weighted mean and the subproblem's step from there. Both are affine combinations of recent
// positions, so linear constraints are predicted exactly.
std::optional<Lagrangian::Probe> Lagrangian::MakeProbe(const LocalModel& model,
                                                       const Subproblem& subproblem,
                                                       const Eigen::VectorXd& multipliers,
                                                       Eigen::VectorXd weights) const {
  const int count = multipliers.size();
  const auto predict = [&](int i) {
    const auto& [index, scale] = model.near[i];
    double level = 0;
    for (const int row : model.rows) {
      level += weights[row] * scale.Deviation(outcomes_[row].constraints[index]);
    }
    return level + scale.Size(scale.center);
  };
  Eigen::VectorXd levels(count);
  for (int i = 0; i < count; ++i)
    levels[i] = predict(i) + kProbeMargin * errors_[model.near[i].index];
  const double curvature = kProbeCaution * curvature_;
  Eigen::VectorXd step =
      subproblem.Slope(subproblem.Multipliers(levels, curvature, multipliers)) / -curvature;
  step.array() -= step.mean();
  const Eigen::VectorXd& origin = positions_[model.rows.back()];
  const double longest = 3 * MaxInjectedLength(origin.size());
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

void Lagrangian::LandProbe(Ticket ticket, const Outcome& outcome) {
  auto landed = probes_in_flight_.extract(ticket);
  if (landed.empty() || outcome.failed) return;
  for (const auto& [index, half_deviation, level] : landed.mapped().predictions) {
    const Standardizer scale{.half_deviation = half_deviation};
    const double excess = scale.Size(outcome.constraints[index]) - level;
    // An error on the safe side counts half.
    const double error = std::clamp(std::max(excess, -excess / 2), kLeastProbeError, 1.0);
    errors_[index] += kProbeErrorRate * (error - errors_[index]);
  }
  if (outcome.feasible()) feasible_probe_ = std::move(landed.mapped().position);
}

}  // namespace natgrad

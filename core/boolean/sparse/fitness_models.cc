#include "core/boolean/sparse/fitness_models.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "core/boolean/regression/message_passing.h"
#include "core/boolean/regression/subset_selection.h"
#include "core/support/statistics.h"

namespace natgrad {
namespace {

// These constants are heuristics with no derivation. bench/boolean_evaluations.py and
// bench/boolean_suite.py measure their effect.
//
// The fewest results for a fit, or for a test of one.
constexpr int kLeastRows = 8;
// Beyond this held-out correlation, the model is good enough to estimate how values are distorted.
constexpr double kIsotonicCorrelation = 0.9;
constexpr int kIsotonicPasses = 5;
// Values and ranks that correlate this well have much the same support.
constexpr double kAlikeTargets = 0.98;
// The model of ranks leads only if its error is below this share of the other's. Values mean more
// to the user, so they win a near tie.
constexpr double kRankModelErrorShare = 0.9;
// Predictions and targets, which are of order 1, are rounded to nine decimals so that equal ones
// tie.
constexpr double kTieRounding = 1e9;
// Adjusted R^2 divides the unexplained share by the share of free samples. This power of it also
// allows for the choice of terms.
constexpr int kSelectionPower = 5;
// An exact order of ranks needs this many results for each term, and some more.
constexpr int kOrderedResultsPerTerm = 3;
constexpr int kSpareOrderedResults = 20;
// Predictions of ranks that are closer than this count as tied.
constexpr double kTiedRankPredictions = 1e-6;
constexpr SelectionLimits kHazardLimits = {.max_order = 4, .max_terms = 200, .max_rounds = 4};

// A result that was stopped early has a rank, but neither a value nor a known feasibility.
bool HasRank(const Outcome& /*outcome*/) { return true; }
bool HasFeasibility(const Outcome& outcome) { return !outcome.stopped_early; }
bool HasFeasibleValue(const Outcome& outcome) {
  return !outcome.stopped_early && outcome.feasible();
}
bool IsHazardous(const Outcome& outcome) { return !outcome.stopped_early && !outcome.feasible(); }

// The rows of one regression.
struct Design {
  Design(const ResultTable& table, int first_new_row, bool (*takes)(const Outcome&)) {
    std::vector<SpinVector> points;
    for (int row = 0; row < table.size(); ++row) {
      if (!takes(table.outcome(row))) continue;
      if (row >= first_new_row && table.unguided(row)) held_out.push_back(points.size());
      points.push_back(table.point(row));
      outcomes.push_back(table.outcome(row));
    }
    if (std::ssize(points) >= kLeastRows) samples = SignMatrix::OfSamples(points);
  }

  std::optional<SignMatrix> samples;
  std::vector<Outcome> outcomes;
  std::vector<int> held_out;
};

std::vector<double> Predict(const Polynomial& polynomial, const SignMatrix& samples) {
  std::vector<double> coefficients;
  for (const Term& term : polynomial) coefficients.push_back(term.coefficient);
  return samples.Products(SupportOf(polynomial)).Times(coefficients);
}

// Returns an empty model that holds the scores of `previous` on the held-out rows. `previous` must
// predict in the targets' units.
FitnessModel Validate(const Polynomial& previous, const Design& design,
                      const std::vector<double>& targets) {
  FitnessModel model;
  if (std::ssize(design.held_out) < kLeastRows || previous.empty()) return model;
  const std::vector<double> predictions = Predict(previous, *design.samples);
  std::vector<double> predicted;
  std::vector<double> actual;
  for (const int row : design.held_out) {
    // Rounded, so that equal predictions tie.
    predicted.push_back(std::round(predictions[row] * kTieRounding));
    actual.push_back(std::round(targets[row] * kTieRounding));
  }
  const double mean = std::reduce(actual.begin(), actual.end()) / actual.size();
  double errors = 0;
  double squares = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    errors += std::pow(actual[i] - predicted[i], 2);
    squares += std::pow(actual[i] - mean, 2);
  }
  if (!(squares > 0)) return model;
  model.held_out_r2 = 1 - errors / squares;
  model.held_out_rank_correlation = RankCorrelation(predicted, actual).value_or(0);
  return model;
}

void CopyFit(const LeastSquares& fit, FitnessModel& model) {
  model.polynomial = fit.polynomial();
  model.results = fit.samples().rows();
  model.exact = IsExact(fit);
  const double freedom = 1 - 1.0 * fit.support().size() / model.results;
  model.expected_r2 = fit.total_squares() > 0 && freedom > 0
                          ? std::max(0.0, 1 - fit.residual_squares() / fit.total_squares() /
                                                  std::pow(freedom, kSelectionPower))
                          : 0;
}

// A regression that can try other supports, and keeps the most probable.
class Regression {
 public:
  Regression(const SignMatrix& samples, std::vector<double> targets, const Polynomial& start,
             WorkMeter& meter)
      : meter_(meter),
        fit_(std::make_unique<LeastSquares>(samples, std::move(targets), SupportOf(start), meter)),
        cost_(SelectSubset(*fit_, {}, meter)) {}

  LeastSquares& fit() { return *fit_; }

  void TrySupport(const std::vector<Monomial>& support) {
    if (IsExact(*fit_) || support == fit_->support()) return;
    auto rival = std::make_unique<LeastSquares>(fit_->samples(), fit_->targets(), support, meter_);
    const double cost = SelectSubset(*rival, {}, meter_);
    if (cost >= cost_) return;
    fit_ = std::move(rival);
    cost_ = cost;
  }

  void TryMessagePassing() {
    const int rows = fit_->samples().rows();
    if (IsExact(*fit_) || rows < 2 * fit_->samples().columns()) return;
    const auto support = ProposeSupport(*fit_, std::min(kMaxLearnedTerms, rows / 2), meter_);
    if (support) TrySupport(*support);
  }

 private:
  WorkMeter& meter_;
  std::unique_ptr<LeastSquares> fit_;
  double cost_;
};

std::vector<double> Predictions(const LeastSquares& fit) {
  std::vector<double> predictions = fit.targets();
  std::ranges::transform(predictions, fit.residuals(), predictions.begin(), std::minus());
  return predictions;
}

// Whether the predictions rise wherever the scores do, with too many results for that to be chance.
bool OrdersExactly(const LeastSquares& fit, const std::vector<double>& scores) {
  if (scores.size() < kOrderedResultsPerTerm * fit.support().size() + kSpareOrderedResults ||
      fit.support().size() == 1)
    return false;
  const std::vector<double> predictions = Predictions(fit);
  std::vector<std::pair<double, double>> pairs;
  pairs.reserve(scores.size());
  for (size_t row = 0; row < scores.size(); ++row)
    pairs.emplace_back(scores[row], predictions[row]);
  std::ranges::sort(pairs);
  return std::ranges::adjacent_find(pairs, [](const auto& left, const auto& right) {
           return left.first < right.first && left.second + kTiedRankPredictions > right.second;
         }) == pairs.end();
}

// Learns an unknown monotone distortion of the objective. It alternates between the best increasing
// function of the ranks, by isotonic regression, and the best coefficients for that function.
void Undistort(LeastSquares& fit, const std::vector<double>& scores, WorkMeter& meter) {
  for (int round = 0; round < 2; ++round) {
    for (int pass = 0; pass < kIsotonicPasses; ++pass) {
      fit.SetTargets(IsotonicRegression(scores, Predictions(fit)));
    }
    if (round == 0) SelectSubset(fit, {.max_rounds = 2}, meter);
  }
}

std::vector<double> ScaleValues(const Design& design, FitnessModels& models) {
  const auto [least, greatest] = std::ranges::minmax(design.outcomes, {}, &Outcome::value);
  models.center = std::midpoint(least.value, greatest.value);
  models.half_range = std::max(greatest.value / 2 - least.value / 2, DBL_MIN);
  std::vector<double> targets;
  targets.reserve(design.outcomes.size());
  for (const Outcome& outcome : design.outcomes) {
    targets.push_back((outcome.value / 2 - models.center / 2) / models.half_range);
  }
  return targets;
}

// The model of values in `from`, in the units of `to`.
Polynomial Rescaled(const FitnessModels& from, const FitnessModels& to) {
  Polynomial polynomial = Scaled(from.values.polynomial, from.half_range / to.half_range);
  if (!polynomial.empty()) {
    polynomial.front().coefficient += (from.center / 2 - to.center / 2) / to.half_range;
  }
  return polynomial;
}

FitnessModel FitHazard(const Design& design, const FitnessModel& previous, WorkMeter& meter) {
  std::vector<double> targets;
  targets.reserve(design.outcomes.size());
  for (const Outcome& outcome : design.outcomes) targets.push_back(outcome.feasible() ? 0 : 1);
  LeastSquares fit(*design.samples, std::move(targets), SupportOf(previous.polynomial), meter);
  SelectSubset(fit, kHazardLimits, meter);
  FitnessModel model;
  CopyFit(fit, model);
  return model;
}

}  // namespace

const FitnessModel& FitnessModels::leader() const {
  if (values.empty() || ranks.empty()) return ranks.empty() ? values : ranks;
  if (values.exact || ranks.exact) return values.exact ? values : ranks;
  const auto miss = [](const FitnessModel& model) {
    return 1 - model.held_out_rank_correlation.value_or(0);
  };
  return miss(ranks) < kRankModelErrorShare * miss(values) ? ranks : values;
}

std::optional<LearnedModel> FitnessModels::Describe() const {
  const FitnessModel& model = leader();
  if (model.empty()) return std::nullopt;
  LearnedModel learned{.polynomial = model.polynomial,
                       .of_ranks = &model == &ranks,
                       .exact = model.exact,
                       .results = model.results,
                       .held_out_r2 = model.held_out_r2,
                       .held_out_rank_correlation = model.held_out_rank_correlation};
  for (Term& term : learned.polynomial) {
    if (learned.of_ranks) break;
    const double half = term.coefficient * half_range + (term.monomial.empty() ? center / 2 : 0);
    term.coefficient = std::clamp(2 * half, -DBL_MAX, DBL_MAX);
  }
  learned.polynomial = Simplified(std::move(learned.polynomial));
  return learned;
}

FitnessModels Refit(const ResultTable& table, const FitnessModels& previous, WorkMeter& meter) {
  FitnessModels models{.rows = table.size()};
  meter.Spend(4.0 * table.size() * table.spins());
  const Design all(table, previous.rows, HasRank);
  if (!all.samples) return models;
  std::optional<Design> feasible;
  if (!std::ranges::all_of(all.outcomes, HasFeasibleValue)) {
    feasible.emplace(table, previous.rows, HasFeasibleValue);
  }
  if (std::ranges::any_of(all.outcomes, IsHazardous)) {
    const Design full(table, previous.rows, HasFeasibility);
    if (full.samples) models.hazard = FitHazard(full, previous.hazard, meter);
  }

  const std::vector<double> scores = NormalScores(all.outcomes);
  const bool values_lead = &previous.leader() == &previous.values;
  std::optional<Regression> values;
  if (const Design& design = feasible ? *feasible : all; design.samples) {
    std::vector<double> targets = ScaleValues(design, models);
    models.values = Validate(Rescaled(previous, models), design, targets);
    values.emplace(*design.samples, std::move(targets), previous.values.polynomial, meter);
    if (values_lead) values->TryMessagePassing();
    CopyFit(values->fit(), models.values);
    if (models.values.exact && !feasible) return models;
  }

  models.ranks = Validate(previous.ranks.polynomial, all, scores);
  const bool alike = values && !feasible &&
                     Correlation(values->fit().targets(), scores).value_or(1) > kAlikeTargets;
  const bool follow_values = alike && values_lead;
  const FitnessModel& start =
      follow_values || previous.ranks.empty() ? models.values : previous.ranks;
  Regression ranks(*all.samples, scores, start.polynomial, meter);
  if (!follow_values) ranks.TryMessagePassing();
  if (values && !values_lead) {
    values->TrySupport(ranks.fit().support());
    CopyFit(values->fit(), models.values);
  }
  if (models.ranks.held_out_rank_correlation.value_or(0) > kIsotonicCorrelation) {
    Undistort(ranks.fit(), scores, meter);
  }
  CopyFit(ranks.fit(), models.ranks);
  models.ranks.exact = OrdersExactly(ranks.fit(), scores);
  return models;
}

}  // namespace natgrad

#include "core/boolean/model_check.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/boolean/exact_model.h"

namespace natgrad {
namespace {

// Limits on the kept results, which then take about 40 MB at most.
constexpr int kMaxCheckedResults = 200'000;
constexpr int64_t kMaxCheckedSpins = 200'000'000;

constexpr size_t kMaxCounterexamples = 8;

// Predictions of ranks are of the order of 1, and those closer than this count as tied.
constexpr double kLeastRankStep = 1e-6;

bool PredictsWithin(const Polynomial& polynomial, const Solution& result, double tolerance) {
  return result.outcome.failed ||
         std::abs(Evaluate(polynomial, result.spins) - result.outcome.value) <= tolerance;
}

bool Misorders(const Outcome& better, double better_prediction, const Outcome& worse,
               double worse_prediction) {
  return RanksBefore(better, worse) && better_prediction + kLeastRankStep > worse_prediction;
}

}  // namespace

void ModelCheck::Add(const Solution& result) {
  const bool is_best =
      result.outcome.feasible() && (!best_ || result.outcome.value < best_->outcome.value);
  if (is_best) best_ = result;
  if (verified_ && !VerifiedModelFits(result, is_best)) {
    verified_.reset();
    rank_predictions_.clear();
  }
  ++results_;
  if (!result.outcome.failed) ++successes_;
  if (results_ > kMaxCheckedResults || results_ * table_.spins() > kMaxCheckedSpins) return;
  table_.Add(result, /*unguided=*/false);
  if (verified_ && verified_->of_ranks) {
    rank_predictions_.push_back(Evaluate(verified_->polynomial, result.spins));
  }
}

bool ModelCheck::VerifiedModelFits(const Solution& result, bool is_best) const {
  const Polynomial& polynomial = verified_->polynomial;
  const Outcome& outcome = result.outcome;
  if (!verified_->of_ranks) {
    const ExactTolerance tolerance(polynomial);
    return PredictsWithin(polynomial, result,
                          is_best ? tolerance.of_best(outcome.value) : tolerance.of_any_result());
  }
  const double prediction = Evaluate(polynomial, result.spins);
  for (int row = 0; row < table_.size(); ++row) {
    if (Misorders(outcome, prediction, table_.outcome(row), rank_predictions_[row]) ||
        Misorders(table_.outcome(row), rank_predictions_[row], outcome, prediction)) {
      return false;
    }
  }
  return has_all_results();
}

ModelCheck::Verdict ModelCheck::Check(const LearnedModel& model) const {
  if (IsVerified(model)) return {.holds = true};
  if (!has_all_results()) return {};
  std::vector<Solution> missed =
      model.of_ranks ? MissedRanks(model.polynomial) : MissedValues(model.polynomial);
  return {.holds = missed.empty(), .counterexamples = std::move(missed)};
}

std::vector<Solution> ModelCheck::MissedValues(const Polynomial& polynomial) const {
  const ExactTolerance tolerance(polynomial);
  std::vector<Solution> missed;
  if (best_ && !PredictsWithin(polynomial, *best_, tolerance.of_best(best_->outcome.value))) {
    missed.push_back(*best_);
  }
  for (int row = 0; row < table_.size() && missed.size() < kMaxCounterexamples; ++row) {
    Solution result = Row(row);
    if (!PredictsWithin(polynomial, result, tolerance.of_any_result())) {
      missed.push_back(std::move(result));
    }
  }
  return missed;
}

// Tied results are sorted by their predictions, so it is enough to compare neighbours.
std::vector<Solution> ModelCheck::MissedRanks(const Polynomial& polynomial) const {
  const std::vector<double> predictions = Predictions(polynomial);
  std::vector<int> rows(table_.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, [&](int row) { return predictions[row]; });
  std::ranges::stable_sort(rows, RanksBefore,
                           [&](int row) -> const Outcome& { return table_.outcome(row); });
  std::vector<Solution> missed;
  for (size_t i = 1; i < rows.size() && missed.size() < kMaxCounterexamples; ++i) {
    const int better = rows[i - 1];
    const int worse = rows[i];
    if (Misorders(table_.outcome(better), predictions[better], table_.outcome(worse),
                  predictions[worse])) {
      missed.push_back(Row(better));
      missed.push_back(Row(worse));
    }
  }
  return missed;
}

std::vector<double> ModelCheck::Predictions(const Polynomial& polynomial) const {
  std::vector<double> predictions(table_.size());
  for (int row = 0; row < table_.size(); ++row) {
    predictions[row] = Evaluate(polynomial, table_.point(row));
  }
  return predictions;
}

void ModelCheck::SetVerified(LearnedModel model) {
  if (IsVerified(model)) {
    model.polynomial = std::move(verified_->polynomial);
  } else {
    rank_predictions_ = model.of_ranks ? Predictions(model.polynomial) : std::vector<double>();
  }
  verified_ = std::move(model);
}

bool ModelCheck::IsVerified(const LearnedModel& model) const {
  if (!verified_ || verified_->of_ranks != model.of_ranks) return false;
  if (model.of_ranks) return model.polynomial == verified_->polynomial;
  Polynomial difference = Scaled(verified_->polynomial, -1);
  difference.insert(difference.end(), model.polynomial.begin(), model.polynomial.end());
  double greatest_difference = 0;
  for (const Term& term : Simplified(std::move(difference))) {
    greatest_difference += std::abs(term.coefficient);
  }
  return greatest_difference <= ExactTolerance(model.polynomial).of_any_result();
}

void ModelCheck::Transfer(Archive& archive) {
  bool has_verified = verified_.has_value();
  archive(table_, results_, successes_, best_, rank_predictions_, has_verified);
  if (!has_verified) return;
  if (archive.restoring()) verified_.emplace();
  TransferModel(archive, *verified_);
  if (verified_->of_ranks && std::ssize(rank_predictions_) != table_.size()) archive.Reject();
}

}  // namespace natgrad

#include "core/gaussian/constraints/local_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace natgrad {
namespace {

// Standardized values are clamped to this magnitude, whose square is still finite.
constexpr double kGreatestSize = 1e100;
// The interquartile range of a standard normal distribution.
constexpr double kNormalQuartileRange = 1.35;

// The next four constants are heuristics with no derivation. Their standard deviations are
// estimated from quartiles.

// A function has no usable slope if more than one in this many of its values repeats another.
constexpr size_t kValuesPerAllowedTie = 8;
// The fewest outcomes to which a model is fitted.
constexpr int kLeastRows = 4;

// A constraint is near if its median lies less than this many standard deviations inside.
constexpr double kConstraintReach = 5;
// An outcome this many standard deviations from the median is left out. It is probably a huge
// stand-in value, and would dominate every slope.
constexpr double kOutlierDistance = 12;

double ClampedRatio(double half, double half_deviation) {
  return std::clamp(half / half_deviation, -kGreatestSize, kGreatestSize);
}

// Estimates the center by the median, and the deviation by the quartiles. Returns nothing if many
// of the numbers tie.
std::optional<Standardizer> RobustScale(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  const size_t count = numbers.size();
  size_t ties = 0;
  for (size_t i = 1; i < count; ++i) ties += static_cast<size_t>(numbers[i] == numbers[i - 1]);
  const double half_range = numbers[count - 1 - count / 4] / 2 - numbers[count / 4] / 2;
  if (kValuesPerAllowedTie * ties > count || half_range == 0) return std::nullopt;
  return Standardizer{numbers[count / 2], half_range / kNormalQuartileRange};
}

// Refits `scale` to the mean and standard deviation of the numbers, and returns the centered
// numbers scaled to length 1.
Eigen::VectorXd Standardize(const std::vector<double>& numbers, Standardizer& scale) {
  Eigen::VectorXd deviations(numbers.size());
  for (int i = 0; i < numbers.size(); ++i) deviations[i] = scale.Standardized(numbers[i]);
  const double mean = deviations.mean();
  deviations.array() -= mean;
  const double length = deviations.norm();
  if (length == 0) return deviations;
  scale.center = 2 * (scale.center / 2 + mean * scale.half_deviation);
  scale.half_deviation *= length / std::sqrt(numbers.size());
  return deviations / length;
}

constexpr int kValueColumn = -1;

// The values of constraint `index` in the given rows, or the objective's for kValueColumn.
std::vector<double> Column(std::span<const Outcome> outcomes, std::span<const int> rows,
                           int index) {
  std::vector<double> numbers;
  numbers.reserve(rows.size());
  for (const int row : rows) {
    const Outcome& outcome = outcomes[row];
    numbers.push_back(index == kValueColumn ? outcome.value : outcome.constraints[index]);
  }
  return numbers;
}

// Fills in the model's `flags` and `near`. Constraints that hold by a wide margin are in neither.
void ClassifyConstraints(std::span<const Outcome> outcomes, LocalModel& model) {
  for (int index = 0; index < outcomes.front().constraints.size(); ++index) {
    const std::vector<double> numbers = Column(outcomes, model.rows, index);
    const std::optional<Standardizer> scale = RobustScale(numbers);
    if (!scale) {
      model.flags.push_back(index);
    } else if (scale->Scaled(scale->center) > -kConstraintReach || std::ranges::max(numbers) > 0) {
      model.near.push_back({index, *scale});
    }
  }
  std::ranges::stable_sort(model.near, std::greater(), [](const LocalModel::Constraint& near) {
    return near.scale.Scaled(near.scale.center);
  });
}

}  // namespace

double Standardizer::Standardized(double number) const {
  return ClampedRatio(number / 2 - center / 2, half_deviation);
}

double Standardizer::Scaled(double number) const {
  return ClampedRatio(number / 2, half_deviation);
}

std::optional<LocalModel> LocalModel::Fit(std::span<const Outcome> outcomes) {
  if (outcomes.size() < kLeastRows) return std::nullopt;
  LocalModel model;
  model.rows.resize(outcomes.size());
  std::iota(model.rows.begin(), model.rows.end(), 0);
  ClassifyConstraints(outcomes, model);
  std::erase_if(model.rows, [&](int row) { return model.FlagViolation(outcomes[row]) > 0; });
  if (model.near.empty() || model.rows.size() < kLeastRows) return std::nullopt;

  const std::optional<Standardizer> value = RobustScale(Column(outcomes, model.rows, kValueColumn));
  if (!value) return std::nullopt;
  model.value = *value;
  const std::span<Constraint> fitted =
      std::span(model.near).first(std::min<size_t>(model.near.size(), kMaxMultipliers));
  std::erase_if(model.rows, [&](int row) {
    const Outcome& outcome = outcomes[row];
    return std::abs(value->Standardized(outcome.value)) > kOutlierDistance ||
           std::ranges::any_of(fitted, [&](const Constraint& near) {
             return std::abs(near.scale.Standardized(outcome.constraints[near.index])) >
                    kOutlierDistance;
           });
  });
  if (model.rows.size() < kLeastRows) return std::nullopt;

  model.value_slope = Standardize(Column(outcomes, model.rows, kValueColumn), model.value);
  model.slopes.resize(std::ssize(model.rows), std::ssize(fitted));
  for (int i = 0; i < fitted.size(); ++i) {
    model.slopes.col(i) =
        Standardize(Column(outcomes, model.rows, fitted[i].index), fitted[i].scale);
  }
  return model;
}

double LocalModel::FlagViolation(const Outcome& outcome) const {
  double sum = 0;
  for (const int index : flags) sum += std::max(outcome.constraints[index], 0.0);
  return sum;
}

}  // namespace natgrad

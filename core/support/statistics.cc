#include "core/support/statistics.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <unsupported/Eigen/SpecialFunctions>

#include "core/support/ranks.h"

namespace natgrad {
namespace {

std::vector<double> RanksOfNumbers(std::span<const double> numbers) {
  std::vector<Outcome> outcomes;
  for (const double number : numbers) outcomes.push_back({number});
  return CenteredRanks(outcomes);
}

Eigen::VectorXd Centered(std::span<const double> numbers) {
  const Eigen::Map<const Eigen::ArrayXd> array(numbers.data(), std::ssize(numbers));
  return array - array.mean();
}

bool IsConstant(std::span<const double> numbers) {
  return std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end();
}

}  // namespace

std::vector<double> NormalScores(std::span<const Outcome> outcomes) {
  std::vector<double> scores = CenteredRanks(outcomes);
  for (double& score : scores) score = Eigen::numext::ndtri((score + 1) / 2);
  return scores;
}

std::optional<double> Correlation(std::span<const double> left, std::span<const double> right) {
  if (IsConstant(left) || IsConstant(right)) return std::nullopt;
  return std::clamp(Centered(left).normalized().dot(Centered(right).normalized()), -1.0, 1.0);
}

std::optional<double> RankCorrelation(std::span<const double> left, std::span<const double> right) {
  return Correlation(RanksOfNumbers(left), RanksOfNumbers(right));
}

// The pool-adjacent-violators algorithm: neighbouring blocks are merged while their means are out
// of order.
std::vector<double> IsotonicRegression(std::span<const double> keys,
                                       std::span<const double> values) {
  struct Block {
    double mean() const { return sum / size; }

    double sum = 0;
    int size = 0;
  };
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return keys[i]; });
  std::vector<Block> blocks;
  for (auto next = order.begin(); next != order.end();) {
    Block block;
    for (const double key = keys[*next]; next != order.end() && keys[*next] == key; ++next) {
      block = {block.sum + values[*next], block.size + 1};
    }
    for (; !blocks.empty() && blocks.back().mean() > block.mean(); blocks.pop_back()) {
      block = {block.sum + blocks.back().sum, block.size + blocks.back().size};
    }
    blocks.push_back(block);
  }
  std::vector<double> fitted(keys.size());
  auto next = order.begin();
  for (const Block& block : blocks) {
    for (int i = 0; i < block.size; ++i) fitted[*next++] = block.mean();
  }
  return fitted;
}

}  // namespace natgrad

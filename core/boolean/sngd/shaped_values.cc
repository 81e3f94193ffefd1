#include "core/boolean/sngd/shaped_values.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/support/ranks.h"

namespace natgrad {
namespace {

// Scaling by a power of two and subtracting the first number are exact where it matters, so huge
// numbers do not overflow and differences in the last bit survive.
ShapedValues Standardized(std::vector<double> numbers, bool of_ranks) {
  int exponent = 0;
  std::frexp(std::ranges::max(numbers, {}, [](double x) { return std::abs(x); }), &exponent);
  const double first = std::ldexp(numbers.front(), -exponent);
  for (double& number : numbers) number = std::ldexp(number, -exponent) - first;
  const double mean = std::accumulate(numbers.begin(), numbers.end(), 0.0) / numbers.size();
  for (double& number : numbers) number -= mean;
  const double deviation = std::sqrt(
      std::inner_product(numbers.begin(), numbers.end(), numbers.begin(), 0.0) / numbers.size());
  for (double& number : numbers) number = deviation > 0 ? number / deviation : 0;
  return {std::move(numbers), of_ranks, std::ldexp(first + mean, exponent),
          std::ldexp(deviation, exponent)};
}

}  // namespace

std::optional<ShapedValues> ShapedValues::Raw(std::span<const Outcome> outcomes) {
  if (!std::ranges::all_of(outcomes, &Outcome::feasible)) return std::nullopt;
  std::vector<double> values(outcomes.size());
  std::ranges::transform(outcomes, values.begin(), &Outcome::value);
  return Standardized(std::move(values), /*of_ranks=*/false);
}

ShapedValues ShapedValues::Ranks(std::span<const Outcome> outcomes) {
  return Standardized(CenteredRanks(outcomes), /*of_ranks=*/true);
}

}  // namespace natgrad

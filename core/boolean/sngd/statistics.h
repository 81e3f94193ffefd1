// The sufficient statistics of a model, as lists of monomials in order and without repeats.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/boolean/polynomial.h"
#include "core/space/space.h"
#include "core/support/option_reader.h"

namespace natgrad {

inline constexpr int kMaxGivenStatistics = 20'000;
inline constexpr int kMaxGivenOrder = 32;

std::vector<Monomial> SingleSpins(int size);

// Returns the monomials and all their divisors, or nothing if there are more than `limit`.
std::optional<std::vector<Monomial>> WithDivisors(std::span<const Monomial> monomials, int limit);

// Reads the statistics from the options "monomials" and "graph". The list is empty if neither is
// set. A spin that the options leave out becomes a statistic of its own, and a fixed variable
// counts as 1.
absl::StatusOr<std::vector<Monomial>> ReadStatistics(const Space& space,
                                                     std::optional<bool> hierarchical,
                                                     OptionReader& options);

}  // namespace natgrad

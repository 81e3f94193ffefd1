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

// With every monomial that divides one of them, unless that makes more than `limit`.
std::optional<std::vector<Monomial>> WithDivisors(std::span<const Monomial> monomials, int limit);

// From the options "monomials" and "graph", and empty if there is neither. A spin that they leave
// out becomes a statistic of its own, and a fixed variable counts as 1.
absl::StatusOr<std::vector<Monomial>> ReadStatistics(const Space& space,
                                                     std::optional<bool> hierarchical,
                                                     OptionReader& options);

}  // namespace natgrad

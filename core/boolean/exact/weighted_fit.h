#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>

namespace natgrad {

// The coefficients of the monomials `masks` in the least-squares fit of `values` by them and a
// constant, where each state has the weight exp(log_weights). It stays accurate however widely the
// weights differ, long after the normal equations have become singular in floating point.
Eigen::VectorXd WeightedFit(std::span<const uint32_t> masks, std::span<const double> values,
                            std::span<const double> log_weights);

}  // namespace natgrad

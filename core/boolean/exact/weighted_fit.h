// Weighted least squares over all states of a few spins.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>

namespace natgrad {

// Fits `values` by a constant and the monomials `masks`, and returns the monomials' coefficients.
// Each state has the weight exp(log_weights). The fit stays accurate however widely the weights
// differ, even where the plain normal equations are singular in floating point.
Eigen::VectorXd WeightedFit(std::span<const uint32_t> masks, std::span<const double> values,
                            std::span<const double> log_weights);

}  // namespace natgrad

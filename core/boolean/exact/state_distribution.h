#pragma once

#include <span>
#include <vector>

namespace natgrad {

// A positive distribution on all states of a few spins. Tables are indexed as walsh.h describes.
class StateDistribution {
 public:
  // Proportional to exp(log_weights).
  explicit StateDistribution(std::vector<double> log_weights);

  // The logarithm of the sum of the weights.
  double log_partition() const { return log_partition_; }
  const std::vector<double>& probabilities() const { return probabilities_; }
  // These stay exact where probabilities underflow.
  const std::vector<double>& log_probabilities() const { return log_probabilities_; }

  double Mean(std::span<const double> values) const;
  // In nats.
  double Entropy() const { return -Mean(log_probabilities_); }

 private:
  std::vector<double> log_probabilities_;
  std::vector<double> probabilities_;
  double log_partition_;
};

}  // namespace natgrad

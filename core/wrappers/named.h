// A wrapper for an algorithm that is made of others.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "core/wrappers/forwarding.h"

namespace natgrad {

// Reports an optimizer under the name of another algorithm.
class Named final : public ForwardingOptimizer {
 public:
  Named(std::unique_ptr<Optimizer> inner, std::string algorithm)
      : ForwardingOptimizer(std::move(inner)), algorithm_(std::move(algorithm)) {}

  Distribution Describe() const override {
    Distribution distribution = inner().Describe();
    distribution.algorithm = algorithm_;
    return distribution;
  }

 private:
  const std::string algorithm_;
};

}  // namespace natgrad

// Limited-memory BFGS (Nocedal and Wright, "Numerical Optimization", chapter 7). Its vectors are
// coordinates in a Chart whose frames are transported with every step, so they need no transport of
// their own.
#pragma once

#include <Eigen/Core>
#include <deque>
#include <optional>
#include <utility>

#include "core/support/archive.h"

namespace natgrad {

class CurvatureMemory {
 public:
  explicit CurvatureMemory(int capacity) : capacity_(capacity) {}

  bool empty() const { return pairs_.empty(); }
  void Clear() { pairs_.clear(); }

  // Remembers a step, and the change of the gradient over that step.
  void Add(Eigen::VectorXd step, Eigen::VectorXd change);

  // Returns the quasi-Newton step in the coordinates where the mask `free` is 1. Returns nothing if
  // no remembered step has a positive curvature in those coordinates.
  std::optional<Eigen::VectorXd> Step(const Eigen::VectorXd& slopes,
                                      const Eigen::VectorXd& free) const;

  void Transfer(Archive& archive) { archive(pairs_); }

 private:
  int capacity_;
  std::deque<std::pair<Eigen::VectorXd, Eigen::VectorXd>> pairs_;  // The newest first.
};

}  // namespace natgrad

// Limited-memory BFGS. Its vectors are coordinates in a chart whose frames are transported with
// every step, so they need no transport of their own.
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

  // A step, and the change of the slopes along it.
  void Add(Eigen::VectorXd step, Eigen::VectorXd change);

  // The quasi-Newton step in the coordinates where `free` is 1 and not 0. Nothing if no remembered
  // step has positive curvature there.
  std::optional<Eigen::VectorXd> Step(const Eigen::VectorXd& slopes,
                                      const Eigen::VectorXd& free) const;

  void Transfer(Archive& archive) { archive(pairs_); }

 private:
  int capacity_;
  std::deque<std::pair<Eigen::VectorXd, Eigen::VectorXd>> pairs_;  // The newest first.
};

}  // namespace natgrad

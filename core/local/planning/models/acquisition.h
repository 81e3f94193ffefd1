// The acquisition function, which a step minimizes.
#pragma once

#include <Eigen/Core>

namespace natgrad {

class Acquisition {
 public:
  virtual ~Acquisition() = default;

  // Lower is better. `optimism` is the weight of the models' uncertainty, in standard deviations.
  // `gradient` may be null.
  virtual double Score(const Eigen::VectorXd& offset, double optimism,
                       Eigen::VectorXd* gradient) const = 0;

  // Score is the greatest of this many smooth functions, which PieceScore gives.
  virtual int piece_count() const { return 1; }
  virtual double PieceScore(int /*piece*/, const Eigen::VectorXd& offset, double optimism,
                            Eigen::VectorXd* gradient) const {
    return Score(offset, optimism, gradient);
  }

  // Whether the score is a sum of squared residuals. Such a model is accurate along valleys that
  // are too narrow for an ordinary solver.
  virtual bool is_sum_of_squares() const { return false; }
};

}  // namespace natgrad

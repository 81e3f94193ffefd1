#include "core/local/planning/models/objective_models.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace natgrad {
namespace {

// The share of the residuals' variance that optimism subtracts. Only the part of their error that
// points against them can lower their sum of squares. The value is a heuristic (planner.h).
constexpr double kUsefulVarianceShare = 0.1;

class ValueModel final : public ObjectiveModel {
 public:
  ValueModel(const GaussianProcess& values, int dimension)
      : values_(values),
        at_anchor_(ConfidenceBound(values, Eigen::VectorXd::Zero(dimension), 0, nullptr)) {}

  double Score(const Eigen::VectorXd& offset, double optimism,
               Eigen::VectorXd* gradient) const override {
    return ConfidenceBound(values_, offset, -optimism, gradient);
  }

  double Gain(const Eigen::VectorXd& offset) const override {
    return values_.Unwarp(0, at_anchor_) - values_.Unwarp(0, Score(offset, 0, nullptr));
  }

  double Roughness() const override {
    return values_.roughness(0) * values_.UnwarpSlope(0, at_anchor_);
  }

 private:
  const GaussianProcess& values_;
  double at_anchor_;
};

class PieceModel final : public ObjectiveModel {
 public:
  PieceModel(std::vector<const GaussianProcess*> pieces, int dimension)
      : pieces_(std::move(pieces)), leader_(*pieces_.front(), dimension) {
    const Eigen::VectorXd anchor = Eigen::VectorXd::Zero(dimension);
    at_anchor_ = Score(anchor, 0, nullptr);
  }

  double Score(const Eigen::VectorXd& offset, double optimism,
               Eigen::VectorXd* gradient) const override {
    std::vector<double> scores(pieces_.size());
    for (int j = 0; j < scores.size(); ++j) scores[j] = PieceScore(j, offset, optimism, nullptr);
    const auto greatest = std::ranges::max_element(scores);
    if (gradient != nullptr) PieceScore(greatest - scores.begin(), offset, optimism, gradient);
    return *greatest;
  }

  int piece_count() const override { return pieces_.size(); }

  // Each piece has its own warp, so they are compared in the simulator's units.
  double PieceScore(int piece, const Eigen::VectorXd& offset, double optimism,
                    Eigen::VectorXd* gradient) const override {
    const GaussianProcess& process = *pieces_[piece];
    const double warped = ConfidenceBound(process, offset, -optimism, gradient);
    if (gradient != nullptr) *gradient *= process.UnwarpSlope(0, warped);
    return process.Unwarp(0, warped);
  }

  double Gain(const Eigen::VectorXd& offset) const override {
    return at_anchor_ - Score(offset, 0, nullptr);
  }

  double Roughness() const override { return leader_.Roughness(); }

 private:
  std::vector<const GaussianProcess*> pieces_;
  ValueModel leader_;
  double at_anchor_ = 0;
};

class ResidualModel final : public ObjectiveModel {
 public:
  ResidualModel(const GaussianProcess& residuals, const GaussianProcess* sketch_error,
                int dimension)
      : residuals_(residuals), sketch_error_(sketch_error) {
    const Eigen::VectorXd anchor = Eigen::VectorXd::Zero(dimension);
    const Eigen::VectorXd warped = residuals.Means(residuals.At(anchor));
    for (int j = 0; j < warped.size(); ++j) {
      const double slope = residuals.UnwarpSlope(j, warped[j]);
      signal_variance_ += std::pow(residuals.signal(j) * slope, 2);
      rough_variance_ +=
          std::pow(2 * residuals.Unwarp(j, warped[j]) * residuals.roughness(j) * slope, 2);
    }
    at_anchor_ = SumOfSquares(anchor, 0, nullptr);
  }

  double Score(const Eigen::VectorXd& offset, double optimism,
               Eigen::VectorXd* gradient) const override {
    return SumOfSquares(offset, optimism, gradient);
  }

  double Gain(const Eigen::VectorXd& offset) const override {
    return at_anchor_ - SumOfSquares(offset, 0, nullptr);
  }

  double Roughness() const override { return std::sqrt(rough_variance_); }

  bool is_sum_of_squares() const override { return true; }

 private:
  // Optimism subtracts a multiple of the residuals' variance. Their standard deviation would not be
  // smooth at a perfect fit.
  double SumOfSquares(const Eigen::VectorXd& offset, double optimism,
                      Eigen::VectorXd* gradient) const {
    const GaussianProcess::Site site = residuals_.At(offset);
    const Eigen::VectorXd warped = residuals_.Means(site);
    Eigen::VectorXd by_warped(warped.size());
    double sum = 0;
    for (int j = 0; j < warped.size(); ++j) {
      const double residual = residuals_.Unwarp(j, warped[j]);
      sum += residual * residual;
      if (gradient != nullptr) by_warped[j] = 2 * residual * residuals_.UnwarpSlope(j, warped[j]);
    }
    if (gradient != nullptr) *gradient = residuals_.MeanGradient(site, by_warped);

    Eigen::VectorXd part;
    Eigen::VectorXd* const wanted = gradient != nullptr ? &part : nullptr;
    if (optimism != 0) {
      const double weight = kUsefulVarianceShare * optimism * optimism * signal_variance_;
      sum -= weight * residuals_.VarianceShare(site, wanted);
      if (gradient != nullptr) *gradient -= weight * part;
    }
    if (sketch_error_ != nullptr) {
      const double error = ConfidenceBound(*sketch_error_, offset, 0, wanted);
      sum += sketch_error_->Unwarp(0, error);
      if (gradient != nullptr) *gradient += sketch_error_->UnwarpSlope(0, error) * part;
    }
    return sum;
  }

  const GaussianProcess& residuals_;
  const GaussianProcess* sketch_error_;
  // Variances at the anchor: the residuals' total prior variance, and the variance that their
  // roughness gives the sum of squares.
  double signal_variance_ = 0;
  double rough_variance_ = 0;
  double at_anchor_ = 0;
};

class GradientModel final : public ObjectiveModel {
 public:
  explicit GradientModel(SecantModel secant) : secant_(std::move(secant)) {}

  double Score(const Eigen::VectorXd& offset, double /*optimism*/,
               Eigen::VectorXd* gradient) const override {
    return secant_.Change(offset, gradient);
  }

  double Gain(const Eigen::VectorXd& offset) const override {
    return -secant_.Change(offset, nullptr);
  }

  double Roughness() const override { return 0; }

 private:
  SecantModel secant_;
};

}  // namespace

std::unique_ptr<ObjectiveModel> ModelOfValues(const GaussianProcess& values, int dimension) {
  return std::make_unique<ValueModel>(values, dimension);
}

std::unique_ptr<ObjectiveModel> ModelOfPieces(std::vector<const GaussianProcess*> pieces,
                                              int dimension) {
  return std::make_unique<PieceModel>(std::move(pieces), dimension);
}

std::unique_ptr<ObjectiveModel> ModelOfResiduals(const GaussianProcess& residuals,
                                                 const GaussianProcess* sketch_error,
                                                 int dimension) {
  return std::make_unique<ResidualModel>(residuals, sketch_error, dimension);
}

std::unique_ptr<ObjectiveModel> ModelOfGradients(SecantModel secant) {
  return std::make_unique<GradientModel>(std::move(secant));
}

double ConfidenceBound(const GaussianProcess& process, const Eigen::VectorXd& offset,
                       double deviations, Eigen::VectorXd* gradient) {
  const GaussianProcess::Site site = process.At(offset);
  const double mean = process.Means(site)[0];
  if (gradient != nullptr) *gradient = process.MeanGradient(site, Eigen::VectorXd::Ones(1));
  if (deviations == 0) return mean;
  Eigen::VectorXd by_share;
  const double root =
      std::sqrt(process.VarianceShare(site, gradient != nullptr ? &by_share : nullptr));
  if (gradient != nullptr) *gradient += deviations * process.signal(0) / (2 * root) * by_share;
  return mean + deviations * process.signal(0) * root;
}

}  // namespace natgrad

#include "core/importance/model/anova_fit.h"

#include <cmath>
#include <limits>
#include <optional>

#include "core/model/likelihood.h"
#include "core/model/smooth_solver.h"

namespace natgrad::importance {
namespace {

// A normal prior for the mean of some hyperparameters, and another for each one's difference from
// that mean, so that the coordinates learn from each other.
struct GroupPrior {
  double start;
  double mean;
  double deviation;
  double least;
  double greatest;
  double own_deviation = 1;
};

// The priors were chosen among a dozen variants on the tuning problems of bench/importance.py. What
// mattered was that the lengths are alike, and that the shares may differ widely.
constexpr GroupPrior kLogInverseLengthPrior{
    .start = 0.5, .mean = 0.5, .deviation = 1, .least = -5, .greatest = 6, .own_deviation = 0.4};
constexpr GroupPrior kLogOddsOfSharePrior{
    .start = -2.5, .mean = -1, .deviation = 3, .least = -20, .greatest = 7, .own_deviation = 3};
constexpr GroupPrior kLogNuggetPrior{
    .start = -8, .mean = -12, .deviation = 5, .least = -25, .greatest = 1};
constexpr GroupPrior kNoisyLogNuggetPrior{
    .start = -5, .mean = -5, .deviation = 4, .least = -25, .greatest = 1};
constexpr GroupPrior kNoLogNuggetPrior{
    .start = -22, .mean = -22, .deviation = 5, .least = -25, .greatest = -20};
constexpr GroupPrior kWarpCenterPrior{
    .start = 0, .mean = 0, .deviation = 3, .least = -20, .greatest = 20};
constexpr GroupPrior kLogWarpWidthPrior{
    .start = 2, .mean = 1, .deviation = 2, .least = -3, .greatest = 10};

// A warp of this width is linear for any standardized values that a model can fit.
constexpr OutputWarp kNoWarp{.center = 0, .width = 1e12};

// The solver's unit step changes a log odds or the nugget's logarithm by this much, since the loss
// is less curved along those.
constexpr double kVarianceUnit = 3;
constexpr double kShortestStep = 1e-3;

// The hyperparameters are, in this order: the logarithms of the inverse lengths, the log odds of
// the shares, the nugget's logarithm and, if there is a warp, its center and the logarithm of its
// width.
class AnovaPosterior {
 public:
  AnovaPosterior(const Sites& sites, const Eigen::VectorXd& values, const SiteMetric& metric,
                 const AnovaFitSettings& settings)
      : settings_(settings),
        metric_(metric),
        count_(sites.rows()),
        dimension_(sites.cols()),
        steps_(count_ * (count_ - 1) / 2, dimension_),
        shapes_(steps_.rows(), dimension_) {
    const OutputUnits units(values);
    standardized_ = values.unaryExpr([&](double value) { return units.Apply(value); });
    for (int i = 0; i < dimension_; ++i) {
      ForEachColumn([&](int j, int at, int below) {
        steps_.col(i).segment(at, below) =
            metric.SquaredSteps(sites.col(i).tail(below), sites(j, i), i);
      });
    }
    // A smaller region calls for finer detail, but its results also come from further away.
    GroupPrior lengths = kLogInverseLengthPrior;
    lengths.start = lengths.mean -= std::log(settings.width) / 2;
    AddGroup(lengths, dimension_, 1);
    AddGroup(kLogOddsOfSharePrior, dimension_, kVarianceUnit);
    AddGroup(settings.noise == Noise::kNone       ? kNoLogNuggetPrior
             : settings.noise == Noise::kExpected ? kNoisyLogNuggetPrior
                                                  : kLogNuggetPrior,
             1, kVarianceUnit);
    if (!settings.warped) return;
    AddGroup(kWarpCenterPrior, 1, 1);
    AddGroup(kLogWarpWidthPrior, 1, 1);
  }

  AnovaKernel FindMode() {
    const Eigen::ArrayXd units = EachEntry([](const Group& group) { return group.unit; });
    const auto scaled = [&](double GroupPrior::* field) -> Eigen::VectorXd {
      return EachEntry([field](const Group& group) { return group.prior.*field; }) / units;
    };
    // The loss grows with the number of results, and the solver wants curvatures of about 1.
    const SmoothFunction objective = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
      const double loss = Loss(x.array() * units, gradient);
      gradient.array() *= units / count_;
      return loss / count_;
    };
    const SmoothProblem problem{.objective = objective,
                                .lower = scaled(&GroupPrior::least),
                                .upper = scaled(&GroupPrior::greatest),
                                .max_evaluations = settings_.evaluations,
                                .tolerance = kShortestStep};
    return KernelAt(MinimizeByLbfgs(problem, scaled(&GroupPrior::start)).array() * units);
  }

 private:
  struct Group {
    GroupPrior prior;
    int first;
    int size;
    double unit;
  };

  void AddGroup(const GroupPrior& prior, int size, double unit) {
    groups_.push_back({prior, size_, size, unit});
    size_ += size;
  }

  template <typename Read>
  Eigen::ArrayXd EachEntry(Read read) const {
    Eigen::ArrayXd entries(size_);
    for (const Group& group : groups_) entries.segment(group.first, group.size) = read(group);
    return entries;
  }

  // The pairs of results are packed as the part of a matrix below its diagonal, column by column.
  template <typename Visit>
  void ForEachColumn(Visit visit) const {
    for (int j = 0, at = 0; j < count_; at += count_ - j - 1, ++j) visit(j, at, count_ - j - 1);
  }

  AnovaKernel KernelAt(const Eigen::ArrayXd& entries) const {
    AnovaKernel kernel{.smoothness = settings_.smoothness,
                       .metric = {metric_.unordered, (2 * entries.head(dimension_)).exp()},
                       .shares = (1 + (-entries.segment(dimension_, dimension_)).exp()).inverse(),
                       .nugget = std::exp(entries[2 * dimension_]),
                       .warp = kNoWarp};
    if (settings_.warped) kernel.warp = {entries[size_ - 2], std::exp(entries[size_ - 1])};
    return kernel;
  }

  double Loss(const Eigen::ArrayXd& entries, Eigen::VectorXd& gradient) {
    double loss = LossOfResults(KernelAt(entries), gradient);
    for (const auto& [prior, first, size, unit] : groups_) {
      const double mean = entries.segment(first, size).mean();
      const Eigen::ArrayXd own = (entries.segment(first, size) - mean) / prior.own_deviation;
      const double common = (mean - prior.mean) / prior.deviation;
      loss += (own.square().sum() + common * common) / 2;
      gradient.segment(first, size).array() +=
          own / prior.own_deviation + common / prior.deviation / size;
    }
    return loss;
  }

  double LossOfResults(const AnovaKernel& kernel, Eigen::VectorXd& gradient) {
    Eigen::ArrayXd pairs = Eigen::ArrayXd::Ones(steps_.rows());
    for (int i = 0; i < dimension_; ++i) {
      shapes_.col(i) = Shape(kernel.smoothness, kernel.metric.weights[i] * steps_.col(i));
      pairs *= 1 + kernel.shares[i] * (shapes_.col(i) - 1);
    }
    Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(count_, count_);
    matrix.diagonal().setConstant(1 + kernel.nugget);
    ForEachColumn(
        [&](int j, int at, int below) { matrix.col(j).tail(below) = pairs.segment(at, below); });
    const std::optional<LikelihoodLoss> loss =
        EvaluateLikelihoodOfCovariance(standardized_, kernel.warp, matrix);
    if (!loss) return std::numeric_limits<double>::infinity();

    // Each pair now gets the derivative by the logarithm of its covariance.
    ForEachColumn([&](int j, int at, int below) {
      pairs.segment(at, below) *= 2 * matrix.col(j).tail(below).array();
    });
    for (int i = 0; i < dimension_; ++i) {
      const double share = kernel.shares[i];
      const Eigen::ArrayXd by_shape = share * pairs / (1 + share * (shapes_.col(i) - 1));
      const Eigen::ArrayXd slopes =
          RelativeShapeSlope(kernel.smoothness, kernel.metric.weights[i] * steps_.col(i));
      gradient[i] = (by_shape * shapes_.col(i) * slopes).sum();
      gradient[dimension_ + i] = (1 - share) * (by_shape * (shapes_.col(i) - 1)).sum();
    }
    gradient[2 * dimension_] = kernel.nugget * matrix.trace();
    if (settings_.warped) gradient.tail(2) << loss->by_warp_center, loss->by_log_warp_width;
    return loss->value;
  }

  AnovaFitSettings settings_;
  SiteMetric metric_;
  int count_;
  int dimension_;
  Eigen::MatrixXd standardized_;
  // These two have a row for each pair of results, and a column for each coordinate.
  Eigen::ArrayXXd steps_;
  Eigen::ArrayXXd shapes_;
  std::vector<Group> groups_;
  int size_ = 0;
};

}  // namespace

// The terms are the kernel's factors, the factorization, and the passes over the matrix.
double LikelihoodWork(int results, int coordinates) {
  return static_cast<double>(results) * results * (5.0 * coordinates + results / 16.0 + 10);
}

AnovaKernel FitAnovaKernel(const Sites& sites, const Eigen::VectorXd& values,
                           const SiteMetric& metric, const AnovaFitSettings& settings) {
  return AnovaPosterior(sites, values, metric, settings).FindMode();
}

}  // namespace natgrad::importance

#include "core/gaussian/cma/cma_strategy.h"

#include "core/gaussian/cma/cma_update.h"
#include "core/gaussian/gaussian.h"

namespace natgrad {
namespace {

class Cma final : public Strategy {
 public:
  Cma(const Eigen::VectorXd& mean, double step_size, bool active)
      : gaussian_(mean, step_size), update_(mean.size(), active) {}

  const Eigen::VectorXd& mean() const override { return gaussian_.mean(); }
  void set_mean(const Eigen::VectorXd& mean) override { gaussian_.set_mean(mean); }
  double step_size() const override { return gaussian_.step_size(); }
  Eigen::VectorXd Deviations() const override { return gaussian_.Deviations(); }
  void SetDeviations(const Eigen::VectorXd& deviations) override {
    gaussian_.SetDeviations(deviations);
  }
  bool singular() const override { return gaussian_.singular(); }
  Sample Draw(Random& random, int group) override { return gaussian_.Draw(random, group); }
  bool Locate(Sample& sample, double max_length) const override {
    return gaussian_.Locate(sample, max_length);
  }
  void Update(std::span<ScoredSample> ranked) override { update_.Apply(ranked, gaussian_); }
  std::span<const double> mean_weights() const override { return update_.mean_weights(); }
  GaussianSummary Summarize() const override { return gaussian_.Summarize(); }
  void Transfer(Archive& archive) override { archive(gaussian_, update_); }

 private:
  Gaussian gaussian_;
  CmaUpdate update_;
};

}  // namespace

StrategyFactory CmaStrategy(bool active) {
  return [active](const Eigen::VectorXd& mean, double step_size) {
    return std::make_unique<Cma>(mean, step_size, active);
  };
}

}  // namespace natgrad

// Predicts a limited metric, with a model of the whole space and another of the box around a trial.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/importance/checked_fit.h"
#include "core/importance/importance.h"

namespace natgrad::importance {

// A model is sure of what holds within this many standard deviations.
inline constexpr double kSureDeviations = 3;

// How far a limited metric is predicted to lie beyond its limits, in the units of its model.
struct Excesses {
  Eigen::ArrayXd means;       // Negative where the limits hold.
  Eigen::ArrayXd deviations;  // Infinite where no model is good enough.
};

class LimitModel {
 public:
  // `results` are those of `limit`, the trial's first. `work` is for both models together.
  LimitModel(const LimitedMetric& limit, MetricResults results, const RegionSites& whole,
             const RegionSites& near, const SiteCoordinates& coordinates, bool noisy, double work);

  const std::string& name() const { return name_; }
  const MetricResults& results() const { return results_; }

  // Why the models cannot tell where the limit holds.
  const std::optional<Refusal>& refusal() const { return refusal_; }

  // An excess below this cannot be told from zero.
  double resolution() const { return resolution_; }

  // `in_box` says for each site whether it lies in the box. There, the surer model predicts.
  Excesses Predict(const Sites& sites, const std::vector<bool>& in_box) const;

 private:
  bool IsSureAtTrial() const;

  std::string name_;
  MetricResults results_;
  double lower_;
  double upper_;
  double resolution_ = 0;
  std::optional<RegionModel> whole_;
  std::optional<RegionModel> near_;
  // The least deviation of the predictions of `near_`. It is zero unless that model is poor.
  double least_near_deviation_ = 0;
  std::optional<Refusal> refusal_;
};

}  // namespace natgrad::importance

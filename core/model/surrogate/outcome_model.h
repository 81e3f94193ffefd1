// The surrogate model of lq-CMA-ES: N. Hansen, "A Global Surrogate Assisted CMA-ES" (GECCO 2019).
// It predicts the value and each constraint from the latest results. It keeps a bounded number of
// results and spaces its refits by their cost, so its work for each result is bounded too.
#pragma once

#include <Eigen/Core>
#include <deque>
#include <optional>
#include <vector>

#include "core/model/model_coordinates.h"
#include "core/model/surrogate/quadratic_fit.h"
#include "core/outcome.h"

namespace natgrad {

// The most coordinates that a model may have. A choice has one for each option but one.
inline constexpr int kMaxModelDimension = 300;

class OutcomeModel {
 public:
  explicit OutcomeModel(const Space& space);

  // Adds a result, which displaces the oldest one if the model is full. Returns whether the result
  // is better than all that are kept.
  bool Add(const Point& point, const Outcome& outcome);

  // Like Add, but displaces the worst result, since imported results come in no useful order.
  void AddImport(const Point& point, const Outcome& outcome);

  void RefitIfDue();

  bool fitted() const { return fit_.has_value(); }

  // Whether the predictions rank the latest results nearly as their true outcomes do.
  bool trusted() const { return trusted_; }

  // This function and the next two need fitted().
  Outcome Predict(const Point& point) const;
  // Whether the point has the discrete variables of the best result. Changes of those are too rare
  // and too large for a prediction to stand in for an evaluation.
  bool HasBestLevels(const Point& point) const;
  // The model's optimum within `radius` of the best result, in units of the spread of the results.
  // It keeps the best result's discrete variables. Returns nothing if the optimum is not a new
  // point.
  std::optional<Point> Optimum(double radius) const;

  void Transfer(Archive& archive);

 private:
  void ForgetGuessAt(const Point& point);
  struct Result {
    void Transfer(Archive& archive) { archive(point, outcome); }

    Point point;
    Outcome outcome;
  };

  struct Rows {
    std::vector<const Result*> results;
    Eigen::VectorXd weights;
  };

  bool HasResultAt(const Point& point) const;
  Rows WeightedRows() const;
  void Refit();
  Eigen::VectorXd Margins() const;
  bool RanksWell() const;

  ModelCoordinates coordinates_;
  int capacity_;
  std::deque<Result> results_;  // Oldest first.
  int new_results_ = 0;         // Since the last refit.
  bool checked_ = true;         // Whether trusted_ takes account of all results.
  bool trusted_ = false;

  std::optional<QuadraticFit> fit_;
  // The best result at the last refit. The fit's outputs are (value - anchor's value) / scale and
  // constraint / scale.
  Result anchor_;
  Eigen::VectorXd scales_;
};

}  // namespace natgrad

// Predicts the value and each constraint from the latest results. It keeps a bounded number of
// them and spaces its refits by their cost, so its work for each result is bounded too.
#pragma once

#include <Eigen/Core>
#include <deque>
#include <optional>
#include <vector>

#include "core/model/model_coordinates.h"
#include "core/model/surrogate/quadratic_fit.h"
#include "core/outcome.h"

namespace natgrad {

// Of coordinates, where a choice has one for each option but the first.
inline constexpr int kMaxModelDimension = 300;

class OutcomeModel {
 public:
  explicit OutcomeModel(const Space& space);

  // Displaces the oldest result. Returns whether it is better than all that are kept.
  bool Add(const Point& point, const Outcome& outcome);

  // Displaces the worst, since results from elsewhere come in no useful order.
  void AddImport(const Point& point, const Outcome& outcome);

  void RefitIfDue();

  bool fitted() const { return fit_.has_value(); }

  // Whether it ranks the latest results nearly as they rank themselves.
  bool trusted() const { return trusted_; }

  // These need a fit.
  Outcome Predict(const Point& point) const;
  // Whether the point has the discrete variables of the best result. Changes of those are too rare
  // and too large for a prediction to stand in for an evaluation.
  bool Covers(const Point& point) const;
  // Within `radius` spreads of the best result, and with its discrete variables. Nothing if that
  // is no new point.
  std::optional<Point> Optimum(double radius) const;

  void Transfer(Archive& archive);

 private:
  struct Result {
    void Transfer(Archive& archive) { archive(point, outcome); }

    Point point;
    Outcome outcome;
  };

  struct Rows {
    std::vector<const Result*> results;
    Eigen::VectorXd weights;
  };

  bool Knows(const Point& point) const;
  Rows WeightedRows() const;
  void Refit();
  Eigen::VectorXd Margins() const;
  bool RanksWell() const;

  ModelCoordinates coordinates_;
  int capacity_;
  std::deque<Result> results_;  // Oldest first.
  int new_results_ = 0;         // Since the last refit.
  bool checked_ = true;         // Whether trust has seen them all.
  bool trusted_ = false;

  std::optional<QuadraticFit> fit_;
  // Its outputs are (value - anchor's value) / scale, and constraint / scale.
  Result anchor_;
  Eigen::VectorXd scales_;
};

}  // namespace natgrad

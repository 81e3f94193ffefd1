// Runs a design as a session does, and measures how even its points are.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/core/driver.h"

namespace natgrad {

inline Driver StartDesign(const std::string& algorithm, const Problem& problem,
                          std::optional<int64_t> budget = {}) {
  Driver driver(algorithm, problem,
                [count = 0.0](const Point&) mutable { return Outcome{++count}; });
  driver.optimizer().SetBudget(budget);
  return driver;
}

inline std::vector<Point> DesignPoints(const std::string& algorithm, const Problem& problem,
                                       int budget) {
  Driver driver = StartDesign(algorithm, problem, budget);
  driver.Run(budget, 3);
  return driver.points();
}

inline std::set<double> ValuesOnAxis(const std::vector<Point>& points, int axis) {
  std::set<double> values;
  for (const Point& point : points) values.insert(point[axis]);
  return values;
}

// Whether n points of the unit cube have a value in each of the n equal strata of every axis.
inline bool IsLatin(const std::vector<Point>& points) {
  std::set<std::pair<size_t, int>> strata;
  for (const Point& point : points) {
    for (size_t axis = 0; axis < point.size(); ++axis) {
      strata.emplace(axis, static_cast<int>(point[axis] * std::ssize(points)));
    }
  }
  return strata.size() == points.size() * points[0].size();
}

}  // namespace natgrad

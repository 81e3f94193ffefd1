// Objectives on R^n with their minimum, 0, away from the origin.
#pragma once

#include <cmath>
#include <numbers>

#include "tests/core/driver.h"

namespace natgrad {

inline double Displaced(const Point& x, int i) { return x[i] - 0.7 - 0.1 * i; }

// Its axes are mixed by a reflection.
inline Outcome TiltedEllipsoid(const Point& x, double condition) {
  const int n = x.size();
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += Displaced(x, i);
  Outcome outcome;
  for (int i = 0; i < n; ++i) {
    outcome.value +=
        std::pow(condition, i / (n - 1.0)) * std::pow(Displaced(x, i) - 2 * sum / n, 2);
  }
  return outcome;
}

inline Outcome BentValley(const Point& x) {
  Outcome outcome;
  for (int i = 1; i < x.size(); ++i) {
    outcome.value += 100 * std::pow(x[i] - x[i - 1] * x[i - 1], 2) + std::pow(x[i - 1] - 1, 2);
  }
  return outcome;
}

inline Outcome Ripples(const Point& x) {
  Outcome outcome;
  for (int i = 0; i < x.size(); ++i) {
    const double z = Displaced(x, i);
    outcome.value += z * z + 10 * (1 - std::cos(2 * std::numbers::pi * z));
  }
  return outcome;
}

// Until the best is feasible and at most `target`, or the budget ends.
inline int EvaluationsUntil(double target, Driver driver, int budget, int workers = 1) {
  driver.optimizer().SetBudget(budget);
  int total = 0;
  while (total < budget && !(driver.best().feasible() && driver.best().value <= target)) {
    driver.Advance(++total, workers);
  }
  return total;
}

}  // namespace natgrad

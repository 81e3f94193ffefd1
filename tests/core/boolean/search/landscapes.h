// Functions of spins to minimize, with known minima.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/boolean/gibbs_sampler.h"
#include "core/boolean/polynomial.h"
#include "core/support/random.h"
#include "tests/core/driver.h"

namespace natgrad {

// Couplings of +1 or -1 between the neighbours on a torus.
inline Polynomial TorusGlass(int side, Random& random) {
  Polynomial glass;
  for (int site = 0; site < side * side; ++site) {
    for (const int next : {site / side * side + (site + 1) % side, (site + side) % (side * side)}) {
      glass.push_back({Multiply({site}, {next}), 2.0 * random.Below(2) - 1});
    }
  }
  return Simplified(glass);
}

inline Objective ObjectiveOf(const Polynomial& polynomial) {
  return [polynomial](const Point& point) {
    return Outcome{Evaluate(polynomial, SpinVector(point.begin(), point.end()))};
  };
}

// Blocks of five, each best with all spins up and otherwise better the fewer are. The minimum is 0.
inline Outcome Traps(const Point& point) {
  Outcome outcome;
  const size_t blocks = point.size() / 5;
  for (size_t block = 0; block < blocks; ++block) {
    int up = 0;
    for (size_t i = block; i < point.size(); i += blocks) up += static_cast<int>(point[i] > 0);
    outcome.value += up == 5 ? 0 : 1 + up;
  }
  return outcome;
}

inline Outcome SpinsAfterTheFirstDown(const Point& point) {
  return {1.0 * (point.end() - std::ranges::find(point, -1))};
}

// The evaluations until a value is at most `target`, or the budget if none is.
inline int EvaluationsToReach(Driver& driver, double target, int budget, int workers = 1) {
  driver.optimizer().SetBudget(budget);
  int total = 0;
  while (total < budget && (driver.best().failed || driver.best().value > target)) {
    driver.Advance(++total, workers);
  }
  return total;
}

}  // namespace natgrad

// The fixture of the tests that every registered algorithm passes.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/core/driver.h"

namespace natgrad {

class Conformance : public testing::TestWithParam<std::string> {
 protected:
  // Those that the algorithm accepts, which must be at least one.
  static std::vector<Space> Accepted(const std::vector<Space>& spaces);

  // Those of SpacesOfEverySort that the algorithm accepts.
  static std::vector<Space> LargeSpaces();

  // Bounded spaces in which a search that learns is far ahead of one that does not.
  static std::vector<Space> LearnableSpaces();

  // The steps of real-portfolio's models take milliseconds, and so does laying out a Latin
  // hypercube. They get a share of a long run.
  static int Affordable(int trials) {
    return GetParam() == "real-portfolio" || GetParam() == "latin-hypercube" ? trials / 6 : trials;
  }

  static bool Learns() {
    return GetParam() != "random" && GetParam() != "sobol" && GetParam() != "latin-hypercube";
  }

  // On the objective Bowl.
  static Driver Start(const Problem& problem);

  // Under both schedules, a run that is saved and restored often proposes the same points.
  static void ExpectExactResume(Problem problem, const Objective& objective, int length);
};

// A grid ends before its budget and takes only small spaces, so it has tests of its own.
std::vector<std::string> OpenEndedAlgorithms(int objectives);

std::string AlgorithmTestName(const testing::TestParamInfo<std::string>& algorithm);

// Each is too large to exhaust.
std::vector<Space> SpacesOfEverySort();

// Where each variable is best.
Point Target(const Space& space, int objective = 0);

// The squared distance from the target, in units of each variable's scale.
Objective Bowl(const Space& space, int objective = 0);

// A bowl for each objective, each around another target.
Objective Bowls(const Space& space, int objectives);

// `problem` with so many objectives, and no thresholds.
Problem WithObjectives(int objectives, Problem problem);

}  // namespace natgrad

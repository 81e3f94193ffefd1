#include "tests/core/conformance.h"

#include <algorithm>
#include <cmath>

#include "core/registry.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

// With trials in flight, withdrawn and imported.
std::vector<Point> EventfulRun(Driver driver, const Space& space, int length, bool resume) {
  Random random(3);
  driver.optimizer().SetBudget(length + length / 5);
  for (int total = 0; total < length; total += 1 + total / 6) {
    driver.Advance(total, 4);
    if (total % 3 == 1) driver.Import(space.Sample(random));
    if (total % 4 == 1 && driver.in_flight() > 0) driver.Withdraw();
    if (resume) driver.Resume();
  }
  return driver.points();
}

}  // namespace

std::vector<std::string> OpenEndedAlgorithms(int objectives) {
  std::vector<std::string> names = AlgorithmNames(objectives);
  std::erase(names, "grid");
  return names;
}

std::vector<Space> Conformance::Accepted(const std::vector<Space>& spaces) {
  std::vector<Space> accepted;
  for (const Space& space : spaces) {
    const absl::Status status = MakeOptimizer(GetParam(), {space}).status();
    if (status.ok()) {
      accepted.push_back(space);
    } else {
      EXPECT_THAT(status, IsFieldError("algorithm", ""));
    }
  }
  EXPECT_FALSE(accepted.empty()) << "this test needs a space for " << GetParam();
  return accepted;
}

std::vector<Space> SpacesOfEverySort() {
  return {
      SpaceOf(Vector{4}, {0.5}),
      SpaceOf(Vector{3, {0}, {}}),
      SpaceOf(Spins{24}),
      SpaceOf(Curved{Curved::Kind::kSphere, 4}),
      Unwrap(Space::Create({{"pose", Curved{Curved::Kind::kRigidMotion, 2}},
                            {"size", Real{1, 3}},
                            {"material", Choice{3}}})),
      Unwrap(Space::Create({{"n", Integer{0, 40}}, {"m", Integer{1, 500, true}}})),
      Unwrap(Space::Create({{"bits", Bits{16}},
                            {"fixed", Real{2.5, 2.5}},
                            {"switch", Choice{2}, {1}},
                            {"pair", Real{1, 10, false, {}, {2.2, 4.7}}}})),
      Unwrap(Space::Create({{"resistor", Real{1e2, 1e5, true}},
                            {"width", Real{0.1, 2, false, 0.1}},
                            {"gain", Real{0.5, 100, true, 0.5}},
                            {"capacitor", Real{1e-9, 1e-6, true, {}, {1e-9, 2.2e-8, 4.7e-7}}},
                            {"turns", Integer{0.5, 7.5}},
                            {"fixed", Integer{3, 3}},
                            {"material", Choice{3}},
                            {"grade", Ordinal{4}},
                            {"shape", Vector{2, {-1}, {1, 3}}},
                            {"taps", Bits{2}}})),
  };
}

std::vector<Space> Conformance::LargeSpaces() { return Accepted(SpacesOfEverySort()); }

std::vector<Space> Conformance::LearnableSpaces() {
  return Accepted({SpaceOf(Vector{5, {-5}, {5}}), SpaceOf(Bits{40})});
}

Driver Conformance::Start(const Problem& problem) {
  return {GetParam(), problem, Bowl(problem.space)};
}

void Conformance::ExpectExactResume(Problem problem, const Objective& objective, int length) {
  for (const bool generational : {false, true}) {
    problem.generational = generational;
    EXPECT_TRUE(
        EventfulRun({GetParam(), problem, objective}, problem.space, length, /*resume=*/true) ==
        EventfulRun({GetParam(), problem, objective}, problem.space, length, /*resume=*/false));
  }
}

Point Target(const Space& space, int objective) {
  Random random(12345 + objective);
  return space.Sample(random);
}

Objective Bowl(const Space& space, int objective) {
  return [space, target = Target(space, objective)](const Point& point) {
    Outcome outcome;
    for (const int i : space.free_variables()) {
      const Variable& variable = space.variable(i);
      const double distance =
          variable.log() ? std::log(point[i] / target[i]) : point[i] - target[i];
      outcome.value += std::pow(distance / variable.scale(), 2);
    }
    return outcome;
  };
}

Objective Bowls(const Space& space, int objectives) {
  std::vector<Objective> bowls(objectives);
  for (int k = 0; k < objectives; ++k) bowls[k] = Bowl(space, k);
  return [bowls](const Point& point) {
    Outcome outcome = bowls[0](point);
    for (size_t k = 1; k < bowls.size(); ++k) outcome.other_values.push_back(bowls[k](point).value);
    return outcome;
  };
}

Problem WithObjectives(int objectives, Problem problem) {
  problem.thresholds.assign(objectives, kInfinity);
  return problem;
}

std::string AlgorithmTestName(const testing::TestParamInfo<std::string>& algorithm) {
  std::string name = algorithm.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Algorithms, Conformance, testing::ValuesIn(OpenEndedAlgorithms(1)),
                         AlgorithmTestName);

}  // namespace natgrad

#include <gmock/gmock.h>

#include <set>

#include "core/boolean/local/linkage_tree.h"
#include "core/boolean/local/walker.h"
#include "tests/core/boolean/search/landscapes.h"

namespace natgrad {
namespace {

TEST(WalkerTest, AcceptsARiseWithinTheTolerance) {
  Walker walker({{1, 1}, {5}});
  walker.Observe(1, {walker.Propose(1, {0}, std::nullopt), {5}});
  walker.Observe(2, {walker.Propose(2, {0}, 0.5), {6}});
  walker.Observe(3, {walker.Propose(3, {0}, 1e9), Outcome::Failure()});
  EXPECT_EQ(walker.moves(), 0);
  walker.Observe(4, {walker.Propose(4, {1}, 1), {6}});
  EXPECT_EQ(walker.position().spins, (SpinVector{1, -1}));
}

TEST(WalkerTest, LateGainsAreTriedAgainTogether) {
  Walker walker({{1, 1, 1, 1}, {10}});
  std::vector<SpinVector> tries;
  tries.reserve(4);
  for (int spin = 0; spin < 4; ++spin) tries.push_back(walker.Propose(spin + 1, {spin}, {}));
  const std::vector<double> values = {7, 9, 11, 8};
  for (int spin = 0; spin < 4; ++spin) walker.Observe(spin + 1, {tries[spin], {values[spin]}});
  EXPECT_EQ(walker.ProposeLateMoves(5), (SpinVector{-1, -1, 1, -1}));
  EXPECT_EQ(walker.ProposeLateMoves(6), std::nullopt);
}

TEST(LinkageTreeTest, FindsTheSpinsThatVaryTogether) {
  Random random(1);
  std::vector<SpinVector> population;
  for (int member = 0; member < 60; ++member) {
    const SpinVector blocks = UniformSpins(4, random);
    SpinVector& spins = population.emplace_back();
    for (int spin = 0; spin < 12; ++spin) spins.push_back(blocks[spin % 4] * (spin < 4 ? -1 : 1));
  }
  const LinkageTree tree(population, random);
  ASSERT_EQ(tree.size(), 6);
  std::set<std::set<int>> smallest;
  for (int index = 0; index < 4; ++index) {
    const std::vector<int> group = tree.Group(index);
    smallest.emplace(group.begin(), group.end());
  }
  EXPECT_EQ(smallest, (std::set<std::set<int>>{{0, 4, 8}, {1, 5, 9}, {2, 6, 10}, {3, 7, 11}}));
}

TEST(AnnealingTest, DoesNotDependOnTheObjectivesScale) {
  Random random(2);
  const Polynomial glass = TorusGlass(5, random);
  const auto points = [&](double factor) {
    Driver driver("annealing", {SpaceOf(Spins{25})}, ObjectiveOf(Scaled(glass, factor)));
    driver.Run(400);
    return driver.points();
  };
  EXPECT_TRUE(points(1) == points(0x1p40));
}

}  // namespace
}  // namespace natgrad

#include <cmath>
#include <utility>

#include "helpers.h"

namespace natgrad::sample_formulas {
namespace {

using testing::ElementsAre;
using testing::Pair;
using Relation = Comparison::Relation;

std::vector<double> SlopesOf(const Formula& formula) {
  std::vector<double> slopes;
  formula.Differentiate({UsualPoint()}, slopes);
  return slopes;
}

std::vector<double> PieceValues(const std::string& text, int limit = 100) {
  std::vector<double> values;
  for (const Formula& piece : Parsed(text).Pieces(limit)) {
    values.push_back(*piece.Evaluate({UsualPoint()}));
  }
  return values;
}

std::vector<std::pair<double, Relation>> Excesses(const std::string& text) {
  std::vector<std::pair<double, Relation>> excesses;
  for (const Comparison& part : Parsed(text).Comparisons()) {
    excesses.emplace_back(*part.excess.Evaluate({UsualPoint()}), part.relation);
  }
  return excesses;
}

TEST(FormulaSlopes, FollowTheBranchThatGivesTheValue) {
  EXPECT_THAT(SlopesOf(Parsed("a * b + c^2")), ElementsAre(3, 2, -8));
  EXPECT_THAT(SlopesOf(Parsed("max(a, b) + abs(c)")), ElementsAre(0, 1, -1));
  EXPECT_THAT(SlopesOf(Parsed("if(c > 0, sqrt(c), 5 * a)")), ElementsAre(5, 0));
  EXPECT_THAT(SlopesOf(Parsed("(a - 2)^2 + floor(b)")), ElementsAre(0, 0));
}

TEST(FormulaRange, IsTightWhereEachInputOccursOnce) {
  std::vector<Interval> box(kInputCount, {0, 1});
  box[kA] = {-1, 2};
  box[kB] = {3, 4};
  const auto expect = [&](const char* text, double lower, double upper) {
    const Interval range = Parsed(text).Range(box);
    EXPECT_NEAR(range.lower, lower, 1e-13) << text;
    EXPECT_NEAR(range.upper, upper, 1e-13) << text;
  };
  expect("a * b - c", -5, 8);
  expect("a^2", 0, 4);
  expect("a * a", 0, 4);
  expect("a^3", -1, 8);
  expect("a^0.5", 0, std::sqrt(2));
  expect("sin(a)", std::sin(-1), 1);
  expect("12 / b", 3, 4);
  expect("mesh", 16, 32);
  expect("a < b", 1, 1);
  expect("solver == 'lu'", 0, 0);
  expect("sqrt(a) >= 0", 0, 1);
  EXPECT_EQ(Parsed("1 / a").Range(box).upper, INFINITY);
}

TEST(FormulaLinear, FindsTheFactors) {
  const LinearForm form =
      *Parsed("2 * (a - b / 4) - dot(x, [1, 0, 3]) + sqrt(9) + a + layers").Linear();
  EXPECT_EQ(form.constant, 5);
  EXPECT_THAT(form.factors, ElementsAre(3, -0.5, -1, 0, -3, 2));
  EXPECT_EQ(Parsed("7").Linear()->constant, 7);
  for (const char* text : {"a * b", "1 / a", "abs(a)", "a^2", "a < 1", "mesh", "a / 0"}) {
    EXPECT_FALSE(Parsed(text).Linear()) << text;
  }
}

TEST(FormulaPieces, RemoveConvexKinks) {
  EXPECT_THAT(PieceValues("max(a, b) - min(c, x[1])"), ElementsAre(6, -3, 7, -2));
  EXPECT_THAT(PieceValues("abs(c)"), ElementsAre(-4, 4));
  EXPECT_THAT(PieceValues("min(x) / -2"), ElementsAre(-0.5, -2.5, -1.5));
  EXPECT_THAT(PieceValues("max(a, b, c)", 2), ElementsAre(3, -4));
  EXPECT_EQ(Parsed("min(a, b, c)").Negated().Pieces(8).size(), 3);
  for (const char* text : {"a", "min(a, b)", "-abs(a)", "c * max(a, b)", "sqrt(max(a, c))"}) {
    EXPECT_THAT(PieceValues(text), ElementsAre(*ValueOf(text))) << text;
  }
}

TEST(FormulaComparisons, MeasureEachPart) {
  EXPECT_THAT(Excesses("a <= 1 and max(b, c) < 2"),
              ElementsAre(Pair(1, Relation::kAtMost), Pair(1, Relation::kBelow),
                          Pair(-6, Relation::kBelow)));
  EXPECT_THAT(Excesses("a + b == 1"), ElementsAre(Pair(4, Relation::kEqual)));
  EXPECT_THAT(Excesses("a >= 9 or b <= 1"), ElementsAre(Pair(2, Relation::kAtMost)));
  EXPECT_THAT(Excesses("not (a < 5 or b >= 7)"),
              ElementsAre(Pair(3, Relation::kAtMost), Pair(-4, Relation::kBelow)));
  EXPECT_THAT(Excesses("solver == 'cg' and flag"),
              ElementsAre(Pair(1, Relation::kAtMost), Pair(0, Relation::kAtMost)));
  EXPECT_THAT(Excesses("solver != 'sor' or a >= 9"), ElementsAre(Pair(7, Relation::kAtMost)));
}

TEST(FormulaComparisons, HaveLinearPiecesThatNeedEveryInput) {
  const std::vector<Comparison> parts = Parsed("max(a, b) <= 1").Comparisons();
  ASSERT_EQ(parts.size(), 2);
  EXPECT_THAT(parts[0].excess.Linear()->factors, ElementsAre(1, 0));
  EXPECT_EQ(parts[0].excess.Linear()->constant, -1);
  const std::vector<bool> absent = Without({kB});
  EXPECT_EQ(parts[0].excess.Evaluate({UsualPoint(), &absent}), std::nullopt);
}

}  // namespace
}  // namespace natgrad::sample_formulas

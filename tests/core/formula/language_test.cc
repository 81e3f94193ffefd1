#include <cmath>
#include <locale>
#include <numbers>
#include <thread>
#include <utility>

#include "helpers.h"

namespace natgrad::sample_formulas {
namespace {

using testing::ElementsAre;

void ExpectValues(const std::vector<std::pair<std::string, double>>& cases) {
  for (const auto& [text, value] : cases) EXPECT_EQ(ValueOf(text), value) << text;
}

TEST(FormulaLanguage, HasPythonsPrecedence) {
  ExpectValues({{"-2^2", -4},
                {"-a**2", -4},
                {"2^3^2", 512},
                {"a^-1", 0.5},
                {"a^-1*4", 2},
                {"a - b - c", 3},
                {"a - -b", 5},
                {"+a", 2},
                {"c / a / a", -1},
                {"a + b * c", -10},
                {"(a + b) * c", -20},
                {"c % b", 2},
                {"a % -b", -1},
                {"-a % b", 1},
                {"not a > b", 1},
                {"not -a < b", 0},
                {"not not a < b", 1},
                {"a < b or a > b and c > 0", 1},
                {"not a < b and c > 0", 0},
                {"a > b or not c > 0", 1}});
}

// The expected values are Python's.
TEST(FormulaLanguage, RoundsAfterEachOperationFromLeftToRight) {
  const std::vector<double> point = {0.1, 0.2, 0.3, 1e16, 1, -1e16};
  const auto value = [&](const char* text) { return Parsed(text).Evaluate({point}); };
  EXPECT_EQ(value("a + b + c"), 0.6000000000000001);
  EXPECT_EQ(value("a + (b + c)"), 0.6);
  EXPECT_EQ(value("a + 0.2 + 0.3"), 0.6000000000000001);
  EXPECT_EQ(value("a * 10 - 1"), 0);
  EXPECT_EQ(value("c / 10"), 0.03);
  EXPECT_EQ(value("a * 3 / 3"), 0.10000000000000002);
  EXPECT_EQ(value("sum(x)"), 0);
}

TEST(FormulaLanguage, ReadsNumbersAndSpaceAsPeopleWriteThem) {
  ExpectValues({{"1e3", 1000},
                {"1.5E-2", 0.015},
                {".5", 0.5},
                {"2.", 2},
                {"5e-324", 5e-324},
                {"\ufeff a\t+\r\n b\u00a0", 5},
                {"max (a, b)", 3},
                {"x [1]", 5},
                {"not(a > b)and(c < 0)", 1},
                {"`wall µm` + `a`", 9},
                {"`x`[0]", 1}});
}

TEST(FormulaLanguage, IgnoresTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global({std::locale::classic(), new DecimalComma});
  EXPECT_EQ(ValueOf("max(1.5,2.25)"), 2.25);
  std::locale::global(before);
}

TEST(FormulaLanguage, HasTheUsualFunctions) {
  ExpectValues({{"abs(c)", 4},
                {"sign(c)", -1},
                {"sign(0)", 0},
                {"floor(-2.5)", -3},
                {"ceil(2.5)", 3},
                {"round(2.5)", 2},
                {"round(3.5)", 4},
                {"sqrt(-c)", 2},
                {"pow(a, b)", 8},
                {"hypot(b, c)", 5},
                {"log2(8)", 3},
                {"log10(1000)", 3},
                {"pi", std::numbers::pi},
                {"min(a, b, c)", -4},
                {"max(a)", 2},
                {"if(a < b, 10, 20)", 10},
                {"if(a > b, 10, 20)", 20}});
  for (const auto& [text, value] :
       std::vector<std::pair<std::string, double>>{{"exp(a)", 7.38905609893065},
                                                   {"log(a)", 0.6931471805599453},
                                                   {"sin(pi / 6)", 0.5},
                                                   {"cos(pi / 3)", 0.5},
                                                   {"tan(pi / 4)", 1},
                                                   {"6 * asin(0.5) / pi", 1},
                                                   {"3 * acos(0.5) / pi", 1},
                                                   {"4 * atan(1) / pi", 1},
                                                   {"4 * atan2(1, -1) / pi", 3},
                                                   {"sinh(log(a))", 0.75},
                                                   {"cosh(log(a))", 1.25},
                                                   {"tanh(log(a))", 0.6}}) {
    EXPECT_DOUBLE_EQ(*ValueOf(text), value) << text;
  }
}

TEST(FormulaLanguage, ChainsComparisons) {
  ExpectValues({{"0 <= a <= 1", 0},
                {"0 <= a <= 2", 1},
                {"c < a < b < 4", 1},
                {"b > a > 1", 1},
                {"(b > a) > 1", 0},
                {"a == 2 != b", 1},
                {"(a < b) + (c < 0)", 2}});
}

TEST(FormulaLanguage, HasArrays) {
  ExpectValues({{"x[2]", 3},
                {"x[1 + 1]", 3},
                {"m[1, 0]", 4},
                {"m[0][2]", 3},
                {"sum(x)", 9},
                {"mean(x)", 3},
                {"min(x)", 1},
                {"max(x, 7)", 7},
                {"sum(m)", 21},
                {"sum(m[1])", 15},
                {"dot(x, [1, -2, a])", -3},
                {"dot(x, m[0])", 20},
                {"sum(x^2)", 35},
                {"max(abs(x - 4))", 3},
                {"sum(x > 2)", 2},
                {"sum(1 < x < 5)", 1},
                {"sum(if(x > 2, x, 0))", 8},
                {"dot(m, [[1, 0, 0], [0, 1, 0]])", 6}});
}

TEST(FormulaLanguage, HasOptions) {
  ExpectValues({{"solver == 'sor'", 1},
                {"\"cg\" == solver", 0},
                {"solver != 'cg'", 1},
                {"mesh / layers", 32},
                {"mesh == 128", 1},
                {"mesh > 100", 1},
                {"mesh == layers", 0},
                {"depth == none", 1},
                {"depth != None", 0},
                {"depth == 3", 0},
                {"flag", 1},
                {"not flag", 0},
                {"flag == False", 0},
                {"flag == 1", 1},
                {"3 * flag", 3},
                {"solver == backup", 0},
                {"if(flag, a, b)", 2},
                {"x[0] == true", 1}});
  std::vector<double> point = UsualPoint();
  for (int index = 0; index < 3; ++index) {
    point[kMesh] = point[kSolver] = index;
    EXPECT_EQ(Parsed("mesh").Evaluate({point}), std::vector<double>({16, 32, 128})[index]);
    EXPECT_EQ(Parsed("solver == backup").Evaluate({point}), index == 2 ? 1 : 0);
  }
}

TEST(FormulaLanguage, TellsConditionsFromNumbers) {
  for (const char* text : {"a < b", "(a < b)", "flag", "true", "small", "not a", "x[0] or x[1]",
                           "if(flag, a < 1, true)"}) {
    EXPECT_TRUE(Parsed(text).is_condition()) << text;
  }
  for (const char* text : {"a", "1", "mesh", "area", "+(a < b)", "if(flag, a < 1, 2)"}) {
    EXPECT_FALSE(Parsed(text).is_condition()) << text;
  }
}

TEST(FormulaLanguage, NeedsOnlyTheOperandsThatDecide) {
  for (const char* text :
       {"b", "0 * b", "b == b", "not b > 0", "max(a, b)", "area", "a > 0 and b > 0",
        "b > 0 or a < 0", "if(b > 0, 1, 1)", "if(a > 0, b, 1)"}) {
    EXPECT_EQ(ValueOf(text, {kB}), std::nullopt) << text;
  }
  EXPECT_EQ(ValueOf("b > 0 and a < 0", {kB}), 0);
  EXPECT_EQ(ValueOf("b > 0 or a > 0", {kB}), 1);
  EXPECT_EQ(ValueOf("if(a > 0, c, b)", {kB}), -4);
  EXPECT_EQ(ValueOf("solver != 'cg'", {kSolver}), std::nullopt);
  EXPECT_EQ(ValueOf("solver != backup", {kBackup}), std::nullopt);
}

TEST(FormulaLanguage, NeverHidesNan) {
  for (const char* text : {"sqrt(c)", "max(sqrt(c), 1)", "max(1, sqrt(c))", "min(1, sqrt(c))"}) {
    EXPECT_TRUE(std::isnan(*ValueOf(text))) << text;
  }
  ExpectValues({{"sqrt(c) <= 1", 0},
                {"sqrt(c) > 1", 0},
                {"sqrt(c) != 1", 0},
                {"a / 0", INFINITY},
                {"if(c > 0, sqrt(c), 0)", 0}});
}

TEST(FormulaLanguage, ListsNamesAndInputs) {
  EXPECT_THAT(*Formula::NamesIn("z[k] + max(min, `a b`, z[0]) * pi > 0 and q == 'text'"),
              ElementsAre("z", "k", "min", "a b", "q"));
  EXPECT_FALSE(Formula::NamesIn("a +").ok());
  EXPECT_THAT(Parsed("x[2] + area + a").inputs(), ElementsAre(kA, kB, kX + 2));
}

TEST(FormulaLanguage, ServesSeveralThreads) {
  const Formula shared = Parsed("a * a + 1");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&shared, a = 1.0 * thread] {
      for (int i = 0; i < 100; ++i) {
        EXPECT_EQ(shared.Evaluate({{&a, 1}}), a * a + 1);
        EXPECT_EQ(Parsed("-a").Evaluate({{&a, 1}}), -a);
      }
    });
  }
}

}  // namespace
}  // namespace natgrad::sample_formulas

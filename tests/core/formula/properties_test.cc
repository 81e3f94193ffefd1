#include <cmath>

#include "helpers.h"

namespace natgrad::sample_formulas {
namespace {

// Rules that replace N with a number and C with a condition.
struct Grammar {
  std::vector<std::string> numbers;
  std::vector<std::string> conditions = {"N < N",    "N <= N",  "N > N",       "N >= N",
                                         "N == N",   "N != N",  "N <= N < N",  "(C and C)",
                                         "(C or C)", "(not C)", "if(C, C, C)", "(C or C and C)"};
};

// Every value is finite.
Grammar FiniteGrammar() {
  return {{"(N + N)", "(N - N)", "(N * N)", "(-N)", "(N / -2)", "(3 * N)", "abs(N)", "min(N, N)",
           "max(N, N, N)", "if(C, N, N)", "(+(C))", "floor(N)", "sin(N)"}};
}

Grammar FullGrammar() {
  Grammar grammar = FiniteGrammar();
  for (const char* rule :
       {"(N / N)", "(N % N)",     "(N ^ N)",     "(N ^ 2)", "(N ^ -3)", "(N ^ 0.5)",
        "sign(N)", "ceil(N)",     "round(N)",    "sqrt(N)", "exp(N)",   "log(N)",
        "log2(N)", "log10(N)",    "cos(N)",      "tan(N)",  "asin(N)",  "acos(N)",
        "atan(N)", "atan2(N, N)", "hypot(N, N)", "sinh(N)", "cosh(N)",  "tanh(N)"}) {
    grammar.numbers.emplace_back(rule);
  }
  return grammar;
}

std::string RandomText(const Grammar& grammar, char symbol, int depth, Random& random) {
  static const Grammar leaves = {
      {"a", "b", "c", "x[0]", "sum(x)", "area", "(+mesh)", "(+layers)", "0", "1", "2.5"},
      {"flag", "solver == 'cg'", "depth != none", "solver == backup", "small", "a <= b", "true"}};
  const Grammar& source = depth == 0 || random.Below(8) == 0 ? leaves : grammar;
  const std::vector<std::string>& rules = symbol == 'N' ? source.numbers : source.conditions;
  std::string text;
  for (const char part : rules[random.Below(rules.size())]) {
    text += part == 'N' || part == 'C' ? RandomText(grammar, part, depth - 1, random)
                                       : std::string(1, part);
  }
  return text;
}

TEST(FormulaProperties, EveryAnalysisAgreesWithTheValues) {
  Random random(1);
  for (const Grammar& grammar : {FiniteGrammar(), FullGrammar()}) {
    for (int i = 0; i < 600; ++i) {
      const std::string text = RandomText(grammar, i % 3 == 0 ? 'C' : 'N', 3, random);
      const Formula formula = Parsed(text);
      for (int point = 0; point < 5; ++point) {
        ASSERT_EQ(BrokenPromise(formula, RandomInputs(random)), "") << text;
      }
    }
  }
}

TEST(FormulaProperties, ComparisonsFailJustWhereTheConditionIsFalse) {
  Random random(2);
  for (int i = 0; i < 500; ++i) {
    const std::string text = RandomText(FiniteGrammar(), 'C', 4, random);
    const Formula condition = Parsed(text);
    const std::vector<Comparison> comparisons = condition.Comparisons();
    for (int point = 0; point < 10; ++point) {
      const Inputs inputs = RandomInputs(random);
      const FormulaValues values{inputs.numbers, point % 2 == 0 ? nullptr : &inputs.absent};
      ASSERT_EQ(AnyFails(comparisons, values), condition.Evaluate(values) == 0.0) << text;
    }
  }
}

TEST(FormulaProperties, SlopesMatchDifferences) {
  constexpr double kStep = 1e-6;
  Random random(3);
  const Grammar grammar = FullGrammar();
  int compared = 0;
  int undefined = 0;
  for (int i = 0; i < 1500; ++i) {
    const std::string text = RandomText(grammar, 'N', 2, random);
    const Formula formula = Parsed(text);
    std::vector<double> point = UsualPoint();
    for (int input = 0; input < kSolver; ++input) point[input] = random.Uniform(-2, 2);
    std::vector<double> slopes;
    const double value = *formula.Differentiate({point}, slopes);
    for (size_t k = 0; k < slopes.size() && formula.inputs()[k] < kSolver; ++k) {
      const auto difference = [&](double step) {
        std::vector<double> moved = point;
        moved[formula.inputs()[k]] += step;
        return (*formula.Evaluate({moved}) - value) / step;
      };
      const double right = difference(kStep);
      const double left = difference(-kStep);
      const double tolerance = 1e-4 * (1 + std::abs(right) + std::abs(value));
      // Skips kinks, jumps and poles.
      if (!std::isfinite(tolerance) || !(std::abs(right - left) < tolerance)) continue;
      // The chain rule fails at an infinite slope, as in sqrt(a - a).
      if (std::isnan(slopes[k])) {
        ++undefined;
        continue;
      }
      ASSERT_NEAR(slopes[k], (left + right) / 2, tolerance) << text;
      ++compared;
    }
  }
  EXPECT_GT(compared, 1500);
  EXPECT_LT(undefined, compared / 200);
}

}  // namespace
}  // namespace natgrad::sample_formulas

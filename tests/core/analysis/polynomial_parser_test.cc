#include "core/analysis/text/polynomial_parser.h"

#include <string>

#include "../boolean/exact/samples.h"

namespace natgrad {
namespace {

Polynomial Parsed(const std::string& text) { return Unwrap(ParsePolynomial(text)).polynomial; }

TEST(PolynomialParserTest, ReadsTheManyWaysToWriteOnePolynomial) {
  for (const char* text : {
           "x1 + 2 x2 + 3 x1 x2",
           "3*x2*x1+2x2+x1",
           "x1 (1 + 3 x2) - -2e0 x2",
           "(x1 + x2)^2 * 3/2 - 3 + x1**3 + x2/.5",
           "x1; 2 x2; 3 x1 x2;",
           "x1 +\n 2 *\n x2\n + 3 x1\n * x2",
           "\ufeff# The toy problem\r\n\r\n\tx1 \r\n+2\u00a0x2 # a field\r\n3 x1 x2\r\n\r\n",
           "x1 - 1\nx2(2 + 3 x1) +1",
           "x1\r2 x2\r3 x1 x2",
           "\u2212(\u2013x1 \u2212 2\u00b7x2) + 3 \u00d7 \"x1\" x2",
       }) {
    EXPECT_EQ(Parsed(text), Toy()) << text;
  }
  EXPECT_EQ(Parsed("-x^2"), (Polynomial{{{}, -1}}));
}

TEST(PolynomialParserTest, OrdersVariablesByNameAndKeepsThoseThatCancel) {
  EXPECT_THAT(
      Unwrap(ParsePolynomial("x10 + x2 + s[10] s[9] + 0 a + \"b c\"")).variables,
      testing::ElementsAre(TypedVariable{"a"}, TypedVariable{"b c"}, TypedVariable{"s[9]"},
                           TypedVariable{"s[10]"}, TypedVariable{"x2"}, TypedVariable{"x10"}));
}

TEST(PolynomialParserTest, WordsCanBeVariables) {
  for (const char* text : {"gain; fan pump", "1 gain\n1 fan pump", "+gain +\nfan pump",
                           "gain\nfan pump\n0 fan gain"}) {
    EXPECT_EQ(Parsed(text), (Polynomial{{{1}, 1}, {{0, 2}, 1}})) << text;
  }
}

TEST(PolynomialParserTest, BitsAreZeroOrOne) {
  const TypedPolynomial typed = Unwrap(ParsePolynomial("bits: a, x\n5 a^2 - 3 a x[0] + 7 s x[0]"));
  EXPECT_THAT(typed.variables, testing::ElementsAre(TypedVariable{"a", true}, TypedVariable{"s"},
                                                    TypedVariable{"x[0]", true}));
  for (uint32_t state = 0; state < 8; ++state) {
    const SpinVector spins = SpinsOfState(state, 3);
    const int a = (spins[0] + 1) / 2;
    const int x = (spins[2] + 1) / 2;
    EXPECT_EQ(Evaluate(typed.polynomial, spins), 5 * a - 3 * a * x + 7 * spins[1] * x);
  }
  EXPECT_EQ(Parsed("bits: *; a b"), Parsed("(1 + a) (1 + b) / 4"));
  EXPECT_EQ(Parsed("a b\nBits: b a"), Parsed("(1 + a) (1 + b) / 4"));
}

TEST(PolynomialParserTest, ErrorsGiveThePositionAndTheCause) {
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"# Empty\n", "has no terms"},
           {"x +", "line 1, column 4: expected a number, a variable or \"(\", but the text ends"},
           {"x +\r\n  y * * z", "line 2, column 7: expected a number"},
           {"x \u2212 y\u00b2", "line 1, column 6: unexpected \"\u00b2\""},
           {"2 (x + y", "column 3: the parenthesis is not closed"},
           {"x + y)", "column 6: expected an operator, but found \")\""},
           {"1,5 x", "column 2: unexpected comma"},
           {"1 000 x", "column 3: expected an operator"},
           {"x1 + 3x1x2", "column 7: x1x2 looks like a product"},
           {"a + b + ab", "column 9: ab looks like a product"},
           {"Toy problem\n-x + 2 y", "line 1, column 1: the line looks like a title"},
           {"x + 2 y\n\nEnd", "line 3, column 1: the line looks like a title"},
           {"f(x) = x", "column 6: unexpected \"=\"; give the polynomial alone"},
           {"x + NaN y", "column 5: NaN is no finite number"},
           {"sin(x)", "column 1: sin looks like a function"},
           {"x1 x2 -1.5\nx2 x3 +2", "line 1, column 7: a coefficient stands first"},
           {"x / y", "column 3: a divisor"},
           {"x / (1 - 1)", "column 3: a divisor"},
           {"x / 0", "column 3: a divisor"},
           {"x^-1", "column 3: an exponent"},
           {"x^0.5", "column 3: an exponent"},
           {"x[i]", "column 1: an index"},
           {"\"x + y", "column 1: the quote is not closed"},
           {"1e999 x", "column 1: the number is out of range"},
           {"1e60 x * 1e60", "column 8: a coefficient is larger"},
           {"bits: z; x", "column 7: the polynomial has no variable \"z\""},
           {"bits: x + y", "column 9: expected a name"},
           {"reals: x; x", "column 1: only \"bits:\""},
           {std::string("x\0y", 3), "column 2: unexpected control character"},
       }) {
    EXPECT_THAT(ParsePolynomial(text), IsError(absl::StatusCode::kInvalidArgument, error));
  }
}

TEST(PolynomialParserTest, RefusesWhatWouldTakeLong) {
  const auto repeated = [](int count, const std::string& before, const std::string& after) {
    std::string text;
    for (int i = 0; i < count; ++i) text.append(before).append(std::to_string(i)).append(after);
    return text;
  };
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {std::string(kMaxPolynomialBytes + 1, ' '), "the limit is 1048576"},
           {std::string(100'000, '('), "nested more than 50"},
           {"(" + repeated(2'000, "x", "\n") + ")^2", "more than 1000000 terms"},
           {repeated(65, "x", " "), "more than 64 variables"},
           {repeated(10'001, "x", "\n"), "more than 10000 variables"},
       }) {
    EXPECT_THAT(ParsePolynomial(text), IsError(absl::StatusCode::kInvalidArgument, error));
  }
}

}  // namespace
}  // namespace natgrad

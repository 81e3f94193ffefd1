#include <map>

#include "core/formula/limits.h"
#include "helpers.h"

namespace natgrad::sample_formulas {
namespace {

using testing::HasSubstr;

struct Mistake {
  std::string text;
  int character = 0;
  std::string cause;
};

void ExpectRefusals(const std::vector<Mistake>& mistakes) {
  for (const auto& [text, character, cause] : mistakes) {
    EXPECT_THAT(Refusal(text), testing::AllOf(testing::StartsWith("at character " +
                                                                  std::to_string(character) + ": "),
                                              HasSubstr(cause)))
        << text;
  }
}

TEST(FormulaErrors, PointAtBadSyntax) {
  EXPECT_EQ(Refusal(" \n"), "the formula is empty");
  ExpectRefusals({
      {"a = 1", 3, "write == to compare"},
      {"a =< 1", 3, "write <="},
      {"a < 1 && b < 1", 7, "write and"},
      {"!flag", 1, "write not"},
      {"`wall µm` ≤ 1", 11, "write <="},
      {"wall_µm", 6, "put the name in backticks"},
      {std::string("a\0", 2), 2, "\"\\x00\" has no meaning"},
      {"a +", 4, "ends where a value should follow"},
      {"a * -", 6, "ends where a value should follow"},
      {"a + * b", 5, "a value is missing before \"*\""},
      {"a * - - b", 7, "a value is missing before \"-\""},
      {"and a", 1, "a value is missing before \"and\""},
      {"max(a, )", 8, "a value is missing before \")\""},
      {"max()", 5, "a value is missing before \")\""},
      {"(not)", 5, "a value is missing before \")\""},
      {"2a", 2, "an operator is missing before \"a\""},
      {"2 (a)", 3, "an operator is missing before \"(\""},
      {"a not b", 3, "an operator is missing before \"not\""},
      {"sum([1][2])", 8, "an operator is missing before \"[\""},
      {"a + not b", 5, "need parentheses"},
      {"a < 1,5", 6, "write decimals with a point"},
      {"(a, b)", 1, "parentheses hold one value"},
      {"a * (b + 1", 5, "\"(\" is not closed"},
      {"a)", 2, "closes no bracket"},
      {"x[0)", 4, "expected \"]\""},
      {"solver == 'cg", 11, "is not closed"},
      {"a + ``", 5, "hold no name"},
      {"1e999", 1, "too large"},
  });
}

TEST(FormulaErrors, SayWhatIsPossible) {
  ExpectRefusals({
      {"a + width", 5, "\"width\" is not a parameter"},
      {"1 + ln(a)", 5, "\"ln\" is not a function; the functions are if, min"},
      {"sqrt(a, b)", 1, "takes 1 argument, not 2"},
      {"if(a, b)", 1, "takes 3 arguments, not 2"},
      {"solver + 1", 1, R"(one of its options: "cg", "sor", "lu")"},
      {"solver", 1, "is not a number"},
      {"solver < 'lu'", 1, "is not a number"},
      {"depth > 3", 1, "none, 3, 5"},
      {"a == 'cg'", 6, "can only be compared with a choice"},
      {"solver == 'SOR'", 11, R"("SOR" is not an option of "solver", which has "cg", "sor", "lu")"},
      {"mesh != 64", 9, "which has 16, 32, 128"},
      {"flag == none", 9, "which has true, false"},
      {"solver == depth", 11, "no option in common"},
      {"x <= 1", 1, "is an array of 3, but one value is needed"},
      {"a + m", 1, "is a 2 by 3 matrix"},
      {"x[3]", 3, "from 0 to 2, not \"3\""},
      {"x[-1]", 3, "from 0 to 2"},
      {"x[0.5]", 3, "whole number"},
      {"x[a]", 3, "fixed"},
      {"m[2, 0]", 3, "from 0 to 1"},
      {"x[0, 0]", 6, "too many indices"},
      {"a[0]", 1, "has no elements"},
      {"area[0]", 1, "has no elements"},
      {"dot(x, [1, 2])", 8, "is an array of 2, but \"x\" is an array of 3"},
      {"dot(x, 2)", 8, "is not an array"},
      {"sum([x, 1])", 9, "arrays of one length"},
  });
}

TEST(FormulaLimits, BoundLengthAndDepth) {
  const int terms = kMaxFormulaBytes / 2;
  EXPECT_EQ(ValueOf("a" + Repeated("+a", terms - 1) + " "), 2 * terms);
  EXPECT_EQ(ValueOf(Repeated("1^", terms - 1) + "a"), 1);
  EXPECT_THAT(Refusal("a" + Repeated("+a", terms)), HasSubstr("at most 8000"));
  const auto nested = [](int depth) { return Repeated("(", depth) + "a" + Repeated(")", depth); };
  EXPECT_EQ(ValueOf(nested(kMaxFormulaDepth)), 2);
  ExpectRefusals({{nested(kMaxFormulaDepth + 1), kMaxFormulaDepth + 1, "at most 100 deep"}});
}

TEST(FormulaLimits, AllowALongSumAndRefuseMany) {
  constexpr int kBits = 100'000;
  const NameLookup bits = [](std::string_view) { return FormulaInput{.shape = {kBits}}; };
  const std::vector<Comparison> parts = Parsed("sum(x) == 7", bits).Comparisons();
  ASSERT_EQ(parts.size(), 1);
  const std::vector<double> ones(kBits, 1);
  EXPECT_EQ(parts[0].excess.Evaluate({ones}), kBits - 7);
  EXPECT_EQ(parts[0].excess.Linear()->factors, ones);
  EXPECT_EQ(parts[0].excess.Range(std::vector<Interval>(kBits, {0, 1})).upper, kBits - 7);
  EXPECT_THAT(Refusal("sum(x" + Repeated(", x", 10) + ")", bits), HasSubstr("more than 1000000"));
}

TEST(FormulaLimits, StoreASharedNameOnce) {
  std::map<std::string, Formula, std::less<>> named = {{"p", Parsed("a")}, {"q", Parsed("b")}};
  const NameLookup lookup = [&](std::string_view name) { return named.find(name)->second; };
  // Written out, each level would double the size.
  for (int level = 0; level < 60; ++level) {
    named = {{"p", Parsed("p + q", lookup)}, {"q", Parsed("p - q", lookup)}};
  }
  EXPECT_EQ(named.at("p").size(), 121);
  EXPECT_EQ(named.at("p").Evaluate({UsualPoint()}), 2.0 * (1 << 30));

  named = {{"p", Parsed("a < 1")}, {"q", Parsed("b < 1")}};
  for (int level = 0; level < 60; ++level) {
    named = {{"p", Parsed("p and q", lookup)}, {"q", Parsed("q and p", lookup)}};
  }
  EXPECT_EQ(named.at("p").Comparisons().size(), 2);
}

TEST(FormulaLimits, BoundPiecesAndComparisons) {
  const NameLookup array = [](std::string_view) { return FormulaInput{.shape = {40}}; };
  EXPECT_EQ(Parsed("sum(abs(x))", array).Pieces(10).size(), 10);
  EXPECT_EQ(Parsed("sum(abs(x)) <= 1", array).Comparisons().size(), 1);
  EXPECT_EQ(Parsed("max(abs(x)) <= 1", array).Comparisons().size(), 80);

  // Each of these comparisons would need its own copy of the sum.
  Formula sum = Parsed("sum(x)", [](std::string_view) { return FormulaInput{0, {2000}}; });
  std::string text = "s < 0";
  for (int i = 1; i < 400; ++i) text += " and s < " + std::to_string(i);
  EXPECT_EQ(Parsed(text, [&](std::string_view) { return sum; }).Comparisons().size(), 1);
}

}  // namespace
}  // namespace natgrad::sample_formulas

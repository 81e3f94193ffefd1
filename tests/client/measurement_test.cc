#include <cmath>

#include "client/worker/output/outputs.h"
#include "tests/support/status_matchers.h"

namespace natgrad::worker {
namespace {

using absl::StatusCode;

absl::StatusOr<double> LastNumber(const std::string& text) { return AnyNumber().Find({text}); }

absl::StatusOr<double> Find(const std::string& pattern, const Tail& output) {
  return Unwrap(NumberPattern::Create(pattern)).Find(output);
}

TEST(LastNumber, ReadsWhatProgramsPrint) {
  for (const auto& [text, number] :
       std::vector<std::pair<std::string, double>>{{"1 2 3", 3},
                                                   {"step 1\r\nloss=-2.5e-3\r\n", -2.5e-3},
                                                   {"The result is 0.25.", 0.25},
                                                   {"[+.5]", 0.5},
                                                   {"7.", 7},
                                                   {"1.e3", 1000},
                                                   {"1.5D+03", 1500},
                                                   {"loss,0.5", 0.5},
                                                   {"\u22124", -4},
                                                   {"4 from x1 by ngspice-39, info: \xff done", 4},
                                                   {"3 -Infinity", -INFINITY}}) {
    EXPECT_EQ(Unwrap(LastNumber(text)), number) << text;
  }
}

TEST(LastNumber, DoesNotLookPastNan) { EXPECT_TRUE(std::isnan(Unwrap(LastNumber("1 -nan\n")))); }

TEST(LastNumber, RefusesWhatItCouldMisread) {
  for (const std::string text : {"3.3k", "1,5", "1.2.3", "2024-01-02"}) {
    EXPECT_THAT(LastNumber("1 " + text), IsError(StatusCode::kInvalidArgument, text));
  }
  EXPECT_THAT(LastNumber("done"), IsError(StatusCode::kNotFound, "no number"));
  EXPECT_THAT(LastNumber(""), IsError(StatusCode::kNotFound, "no number"));
}

TEST(NumberPattern, TakesTheLastMatchOfAnyLine) {
  EXPECT_EQ(Unwrap(Find(R"(^gain = (\S+)$)", {"gain = 1\r\ngain = 2\r\nmax gain = 3\r\n"})), 2);
  EXPECT_EQ(Unwrap(Find(R"(^x(\d))", {"x1x2"})), 1);
  EXPECT_EQ(Unwrap(Find(R"(energy\n\s*(\S+))", {"energy\n  -4.5\n"})), -4.5);
}

TEST(NumberPattern, SaysWhatIsMissing) {
  EXPECT_THAT(Find(R"(g=(\S+))", {"g=failed"}), IsError(StatusCode::kInvalidArgument, "failed"));
  EXPECT_THAT(Find(R"(g=(\S+))", {"1"}), IsError(StatusCode::kNotFound, "nothing matches 'g="));
  EXPECT_THAT(Find(R"((\d*))", {"abc"}), IsError(StatusCode::kInvalidArgument, "not a number"));
}

TEST(NumberPattern, SkipsALineThatWasCut) {
  EXPECT_THAT(AnyNumber().Find({.text = "345\nend", .cut = true}),
              IsError(StatusCode::kNotFound, "in the last 7 bytes"));
}

}  // namespace
}  // namespace natgrad::worker

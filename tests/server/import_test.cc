#include <rapidcheck.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "server/spec/results/rounding.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

constexpr char kLine[] = "parameters { name: 'x' real { lower: -1e12 upper: 1e12 } } ";

class RepeatedImportTest : public ServiceTest {
 protected:
  // Whether the session had it already.
  bool Has(const std::string& x, const std::string& result, int occurrence = 0,
           const std::string& origin = "") {
    return Unwrap(TryImport(Entry(x, result, occurrence, origin))).acknowledgements(0).repeated();
  }

  static std::string Entry(const std::string& x, const std::string& result, int occurrence = 0,
                           const std::string& origin = "") {
    return absl::StrCat("trials { params { key: 'x' value { real: ", x, " } } result { ", result,
                        " } occurrence: ", occurrence, " origin: '", origin, "' } ");
  }
};

TEST_F(RepeatedImportTest, CopyIsAnsweredWithTheTrialThatHasIt) {
  Create(kLine);
  const auto first = Unwrap(TryImport(Entry("1", "value: 5") + Entry("2", "value: 6") +
                                      Entry("1", "value: 5") + Entry("3", "failure: 'no mesh'")));
  EXPECT_TRUE(first.acknowledgements(2).repeated());
  EXPECT_EQ(first.acknowledgements(2).trial_id(), 1);
  EXPECT_EQ(first.acknowledgements(3).trial_id(), 3);
  CrashAndRestart();
  EXPECT_TRUE(Has("2", "value: 6"));
  EXPECT_TRUE(Has("3", "failure: 'no  mesh'"));
  EXPECT_FALSE(Has("3", "value: 6"));
  EXPECT_FALSE(Has("2", "value: 6 metrics { key: 'mass' value: 1 }"));
  EXPECT_EQ(GetProgress().imported(), 5);
}

TEST_F(RepeatedImportTest, TrialThatEndsBetweenTwoImportsIsKnown) {
  Create(kLine);
  const v1::Trial trial = AskOne();
  EXPECT_FALSE(Has("1", "value: 5"));
  Tell(trial.id(), "value: 7");
  EXPECT_TRUE(Has(NumberText(trial.params().at("x").real()), "value: 7"));
}

TEST_F(RepeatedImportTest, DigitsThatASpreadsheetDropsMakeNoNewResult) {
  Create(kLine);
  ASSERT_FALSE(Has("0.12345678987654321", "value: 1.2345678987654321e-7"));
  EXPECT_TRUE(Has("0.123456789876543", "value: 1.23456789876543e-7"));
  EXPECT_TRUE(Has("0.12345679", "value: 1.23e-7"));
  EXPECT_FALSE(Has("0.12345678", "value: 1.23e-7"));
  EXPECT_FALSE(Has("0.12345679", "value: 1.24e-7"));
}

TEST_F(RepeatedImportTest, NearbyResultsOfAConvergedSearchAreNew) {
  Create(kLine);
  ASSERT_FALSE(Has("1.0000001", "value: 5.0000001"));
  EXPECT_FALSE(Has("1", "value: 5"));
  ASSERT_FALSE(Has("0.30000000000012345", "value: 2.5"));
  EXPECT_FALSE(Has("0.30000000000054321", "value: 2.5"));
}

TEST_F(RepeatedImportTest, TypedDesignsAreDistinctHoweverClose) {
  Create(kLine);
  ASSERT_FALSE(Has("1.004e-11", "value: 3"));
  EXPECT_FALSE(Has("1e-11", "value: 3"));
  ASSERT_FALSE(Has("12345.4", "value: 10001.3"));
  EXPECT_FALSE(Has("12345", "value: 10001"));
}

TEST_F(RepeatedImportTest, EqualDrawsOfANoisySessionAllCountButACopyOfThemDoesNot) {
  Create(kLine + std::string("noisy: true"));
  EXPECT_FALSE(Has("1", "value: 0"));
  EXPECT_FALSE(Has("1", "value: 0"));
  EXPECT_FALSE(Has("1", "value: 0", 1, "monday"));
  EXPECT_FALSE(Has("1", "value: 0", 2, "monday"));
  CrashAndRestart();
  EXPECT_TRUE(Has("1", "value: 0", 1, "monday"));
  EXPECT_TRUE(Has("1", "value: 0", 2, "monday"));
  EXPECT_FALSE(Has("1", "value: 0", 3, "monday"));
  EXPECT_TRUE(Has("1", "value: 0", 3, "monday"));
  EXPECT_FALSE(Has("1", "value: 0", 1, "tuesday"));
}

TEST_F(RepeatedImportTest, FailureForANumberThatThisGoalDoesNotNeedIsASuccess) {
  Create(kLine);
  const std::string numbers = "value: 1 metrics { key: 'gain' value: nan } failure: 'no gain' ";
  const std::string not_finite = "failure_kind: FAILURE_KIND_NOT_FINITE ";
  ASSERT_THAT(
      TryImport(Entry("1", numbers + not_finite) +
                Entry("2", numbers + not_finite + "constraints: 0") +
                Entry("3", numbers + "constraints: 0") + Entry("4", "value: 2 constraints: 0") +
                Entry("5", "value: inf constraints: 0")),
      IsOk());
  EXPECT_EQ(GetTrial(1).failure_kind(), v1::FAILURE_KIND_NOT_FINITE);
  EXPECT_EQ(GetTrial(1).reason(), "no gain");
  EXPECT_EQ(GetTrial(2).state(), v1::TRIAL_STATE_COMPLETED);
  EXPECT_EQ(GetTrial(2).failure_kind(), v1::FAILURE_KIND_UNSPECIFIED);
  EXPECT_EQ(GetTrial(3).failure_kind(), v1::FAILURE_KIND_REPORTED);
  EXPECT_EQ(GetTrial(5).failure_kind(), v1::FAILURE_KIND_NOT_FINITE);
}

TEST(RoundingTest, NumberRoundedToTenOrMoreDigitsIsACopy) {
  EXPECT_TRUE(rc::check([] {
    const double written = *rc::gen::inRange<int64_t>(-(1LL << 53), 1LL << 53) * 0x1p-53 *
                           std::pow(10, *rc::gen::inRange(-20, 20));
    const int digits = *rc::gen::inRange(10, 18);
    RC_ASSERT(MayBeCopyOf(std::stod(absl::StrFormat("%.*g", digits, written)), written));
  }));
}

}  // namespace
}  // namespace natgrad::server

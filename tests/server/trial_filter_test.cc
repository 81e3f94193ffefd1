#include "absl/strings/str_cat.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class TrialFilterTest : public ServiceTest {
 protected:
  void SetUp() override {
    ServiceTest::SetUp();
    Create(R"(
      parameters { name: 'x' vector { size: 2 lower: 0 upper: 9 } }
      parameters { name: 'solver' choice {
        options { text: 'cg' } options { text: 'it\'s AND' } options { text: '1' }
        options { integer: 1 } } }
      parameters { name: 'mesh' ordinal {
        options { text: 'coarse' } options { text: 'medium' } options { text: 'fine' } } }
      parameters { name: 'cores' choice {
        options { integer: 16 } options { integer: 2 } options { integer: 4 } } }
      constraints { metric: 'gain' lower: 85 })");
    Import("0, 1", "text: 'cg'", "coarse", 16, "value: 1 metrics { key: 'gain' value: 80 }");
    Import("1, 2", "text: 'it\\'s AND'", "medium", 2,
           "value: 2 metrics { key: 'gain' value: 85 } metrics { key: 'heat in K' value: 3 }");
    Import("2, 3", "text: '1'", "fine", 4,
           "value: 3 metrics { key: 'gain' value: 90 } metrics { key: 'a<b' value: 1 }");
    Import("3, 4", "integer: 1", "fine", 16, "failure: 'no'");
  }

  void Import(const std::string& x, const std::string& solver, const std::string& mesh, int cores,
              const std::string& result) {
    ASSERT_THAT(service_->ImportTrials(Text{absl::StrCat(
                    "session_id: 's' trials { params { key: 'x' value { array { values: [", x,
                    "] } } } params { key: 'solver' value { ", solver,
                    " } } params { key: 'mesh' value { text: '", mesh,
                    "' } } params { key: 'cores' value { integer: ", cores, " } } result { ",
                    result, " } }")}),
                IsOk());
  }

  absl::StatusOr<v1::ListTrialsResponse> TryFilter(const std::string& filter,
                                                   const std::string& page_token = "") {
    v1::ListTrialsRequest request = Text{"session_id: 's' page_size: 1"};
    request.set_filter(filter);
    request.set_page_token(page_token);
    return service_->ListTrials(request);
  }

  // Through all pages, none of which may be empty unless the whole list is.
  std::vector<int64_t> Matching(const std::string& filter) {
    std::vector<int64_t> ids;
    std::string token;
    do {
      const v1::ListTrialsResponse page = Unwrap(TryFilter(filter, token));
      EXPECT_TRUE(token.empty() || !page.trials().empty()) << filter;
      for (const v1::Trial& trial : page.trials()) ids.push_back(trial.id());
      token = page.next_page_token();
    } while (!token.empty());
    return ids;
  }

  absl::StatusOr<v1::ListSessionsResponse> TrySessions(const std::string& filter) {
    v1::ListSessionsRequest request = Text{"page_size: 1"};
    request.set_filter(filter);
    return service_->ListSessions(request);
  }

  std::string FirstSession(const std::string& filter) {
    const v1::ListSessionsResponse page = Unwrap(TrySessions(filter));
    return page.sessions().empty() ? "" : page.sessions(0).id();
  }
};

TEST_F(TrialFilterTest, ComparesFeasibilityAndMetrics) {
  EXPECT_THAT(Matching("feasible = true AND metrics.gain > 85"), ElementsAre(3));
  EXPECT_THAT(Matching("Feasible==False"), ElementsAre(1, 4));
  EXPECT_THAT(Matching("feasible != true and state = completed"), ElementsAre(1));
  EXPECT_THAT(Matching("metrics.gain != 85"), ElementsAre(1, 3));
  EXPECT_THAT(Matching("metrics.heat in K <= 3 AND imported = true"), ElementsAre(2));
  EXPECT_THAT(Matching(R"(metrics."a<b" = 1)"), ElementsAre(3));
  EXPECT_THAT(Matching("metrics.heat in K != 3"), IsEmpty());
  EXPECT_THAT(Matching("  "), ElementsAre(1, 2, 3, 4));
}

TEST_F(TrialFilterTest, ComparesParametersInTheUsersOwnValues) {
  EXPECT_THAT(Matching("params.x[1] > 1 AND params.x[0] < 3"), ElementsAre(2, 3));
  EXPECT_THAT(Matching("params.solver = cg"), ElementsAre(1));
  EXPECT_THAT(Matching("params.solver = 'it''s AND' AND id > 0"), ElementsAre(2));
  EXPECT_THAT(Matching("params.solver = \"1\""), ElementsAre(3));
  EXPECT_THAT(Matching("params.solver = 1.0"), ElementsAre(4));
  EXPECT_THAT(Matching("params.mesh >= medium"), ElementsAre(2, 3, 4));
  EXPECT_THAT(Matching("params.cores < 5"), ElementsAre(2, 3));
}

TEST_F(TrialFilterTest, SaysWhyItRefusesAFilter) {
  EXPECT_THAT(TryFilter("gain > 85"), IsFieldError("filter", "metrics.NAME"));
  EXPECT_THAT(TryFilter("metrics.gian > 85"), IsFieldError("filter", "there are gain, value"));
  EXPECT_THAT(TryFilter("params.y = 1"), IsFieldError("filter", "no variable \"y\""));
  EXPECT_THAT(TryFilter("params.solver = gmres"), IsFieldError("filter", "not an option"));
  EXPECT_THAT(TryFilter("params.solver < cg"), IsFieldError("filter", "no order"));
  EXPECT_THAT(TryFilter("feasible = maybe"), IsFieldError("filter", "true or false"));
  EXPECT_THAT(TryFilter("metrics.gain > high"), IsFieldError("filter", "not a number"));
  EXPECT_THAT(TryFilter("80 < metrics.gain < 90"), IsFieldError("filter", "joined by AND"));
  std::string many = "id > 0";
  for (int i = 1; i < 64; ++i) many += " AND id > 0";
  EXPECT_THAT(Matching(many), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(TryFilter(many + " AND id > 0"), IsFieldError("filter", "64"));
}

TEST_F(TrialFilterTest, SessionsAreFilteredByTheirBestTrial) {
  ASSERT_THAT(
      service_->CreateSession(Text{absl::StrCat("session { id: 'a' spec {", kPlane, "} }")}),
      IsOk());
  EXPECT_EQ(FirstSession("feasible = false"), "a");
  EXPECT_EQ(FirstSession("state = active AND feasible = true AND metrics.gain = 85"), "s");
  EXPECT_EQ(FirstSession("params.mesh = medium"), "s");
  EXPECT_EQ(FirstSession("value < 2"), "");
  EXPECT_THAT(TrySessions("worker = me"), IsFieldError("filter", "best trial"));
  EXPECT_THAT(TrySessions("state = stopped AND value < low"), IsFieldError("filter", "number"));
}

}  // namespace
}  // namespace natgrad::server

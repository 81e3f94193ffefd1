#include "absl/strings/str_cat.h"
#include "server/spec/limits.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

template <typename Trials>
std::vector<int64_t> Ids(const Trials& trials) {
  std::vector<int64_t> ids;
  ids.reserve(trials.size());
  for (const v1::Trial& trial : trials) ids.push_back(trial.id());
  return ids;
}

class ListingTest : public ServiceTest {
 protected:
  absl::StatusOr<v1::ListTrialsResponse> List(const std::string& fields) {
    return service_->ListTrials(Text{"session_id: 's' " + fields});
  }

  std::vector<int64_t> Filter(const std::string& filter) {
    return Ids(Unwrap(List("filter: '" + filter + "'")).trials());
  }

  Watch StartWatch(const std::string& fields) {
    return Unwrap(service_->WatchSession(Text{"session_id: 's' " + fields}));
  }
};

TEST_F(ListingTest, FiltersAndPages) {
  Create();
  Ask(5);
  Tell(1, "value: 3");
  Tell(2, "failure: 'no'");
  Tell(4, "value: -1e-3");
  EXPECT_THAT(Filter("state = completed"), ElementsAre(1, 4));
  EXPECT_THAT(Filter("state!=TRIAL_STATE_RUNNING and id >= 2"), ElementsAre(2, 4));
  EXPECT_THAT(Filter("value < -1e-4 AND state = \"Completed\""), ElementsAre(4));
  EXPECT_THAT(List("filter: 'state = done'"), IsFieldError("filter", "running, queued"));
  EXPECT_THAT(List("filter: 'colour = red'"), IsFieldError("filter", "id, state, value"));
  EXPECT_THAT(List("filter: 'id = 1 OR id = 2'"), IsFieldError("filter", "AND"));

  const v1::ListTrialsResponse first = Unwrap(List("page_size: 3"));
  const std::string token = "page_token: '" + first.next_page_token() + "'";
  const v1::ListTrialsResponse second = Unwrap(List("page_size: 2 " + token));
  EXPECT_THAT(Ids(first.trials()), ElementsAre(1, 2, 3));
  EXPECT_THAT(Ids(second.trials()), ElementsAre(4, 5));
  EXPECT_EQ(second.next_page_token(), "");
  EXPECT_THAT(List("filter: 'id > 0' " + token), IsFieldError("page_token", "this filter"));
}

TEST_F(ListingTest, SessionsComeInPagesByState) {
  for (const std::string id : {"c", "a", "<b>"}) {
    ASSERT_THAT(service_->CreateSession(Text{absl::StrCat(
                    "session { id: '", id, "' paused: ", id == "a", " spec {", kPlane, "} }")}),
                IsOk());
  }
  v1::ListSessionsRequest request = Text{"page_size: 1 filter: 'state = active'"};
  std::vector<std::string> ids;
  do {
    const v1::ListSessionsResponse page = Unwrap(service_->ListSessions(request));
    for (const v1::Session& session : page.sessions()) ids.push_back(session.id());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_THAT(ids, ElementsAre("<b>", "c"));
}

TEST_F(ListingTest, LargePointsKeepEveryMessageSmall) {
  Create("algorithm: 'random' parameters { name: 'x' vector { size: 100000 lower: 0 upper: 1 } }",
         "max_evaluations: 6");
  std::string results;
  for (int call = 0; call < 2; ++call) {
    const v1::AskResponse asked = Ask(10);
    EXPECT_LE(asked.ByteSizeLong(), kMaxPageBytes);
    for (const int64_t id : Ids(asked.trials())) {
      absl::StrAppend(&results, "results { value: ", id, " trial_id: ", id, "}");
    }
  }
  ASSERT_THAT(TryTell(results), IsOk());
  EXPECT_THAT(Ids(Unwrap(List("")).trials()), ElementsAre(1, 2, 3));

  Watch watch = StartWatch("after_revision: 0");
  EXPECT_THAT(Ids(Unwrap(watch.Next())->trials()), ElementsAre(1, 2, 3));
  EXPECT_FALSE(watch.ended());
  EXPECT_THAT(Ids(Unwrap(watch.Next())->trials()), ElementsAre(4, 5, 6));
  EXPECT_TRUE(watch.ended());
}

TEST_F(ListingTest, WatchSendsEachResultOnceAndCanBeContinued) {
  Create(kPlane, "max_evaluations: 4");
  Ask(4);
  Tell(4, "value: 1");
  Watch watch = StartWatch("");
  const v1::WatchSessionResponse first = *Unwrap(watch.Next());
  EXPECT_THAT(first.trials(), IsEmpty());
  EXPECT_EQ(first.progress().completed(), 1);
  EXPECT_EQ(Unwrap(watch.Next()), std::nullopt);

  Tell(3, "value: 1");
  Tell(1, "failure: 'no'");
  const v1::WatchSessionResponse second = *Unwrap(watch.Next());
  EXPECT_THAT(Ids(second.trials()), ElementsAre(3, 1));

  Tell(2, "value: 1");
  Restart();
  watch = StartWatch(absl::StrCat("after_revision: ", second.revision()));
  EXPECT_THAT(Ids(Unwrap(watch.Next())->trials()), ElementsAre(2));
  EXPECT_TRUE(watch.ended());
}

}  // namespace
}  // namespace natgrad::server

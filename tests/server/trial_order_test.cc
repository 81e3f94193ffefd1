#include "absl/strings/str_cat.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

using testing::ElementsAre;

class TrialOrderTest : public ServiceTest {
 protected:
  // Through all pages.
  std::vector<int64_t> Ordered(const std::string& order, int page_size = 2,
                               const std::string& filter = "") {
    v1::ListTrialsRequest request = Text{"session_id: 's'"};
    request.set_order_by(order);
    request.set_page_size(page_size);
    request.set_filter(filter);
    std::vector<int64_t> ids;
    do {
      const v1::ListTrialsResponse page = Unwrap(service_->ListTrials(request));
      for (const v1::Trial& trial : page.trials()) ids.push_back(trial.id());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return ids;
  }

  absl::StatusOr<v1::ListTrialsResponse> TryList(const std::string& fields) {
    return service_->ListTrials(Text{"session_id: 's' " + fields});
  }
};

TEST_F(TrialOrderTest, MissingKeysComeLastAndTiesGoById) {
  Create();
  for (const char* worker : {"b 2", "", "a:1", "b 2", "=c"}) AskOne(worker);
  now_ += absl::Seconds(1);
  Tell(4, "value: 0.30000000000000004 metrics { key: 'heat in K' value: inf }");
  now_ += absl::Seconds(1);
  Tell(2, "failure: 'no' metrics { key: 'heat in K' value: nan }");
  now_ += absl::Seconds(1);
  Tell(1, "value: 0.30000000000000004 metrics { key: 'heat in K' value: -inf }");
  Tell(5, "value: 0.3 metrics { key: 'heat in K' value: 1e-320 }");
  for (const int size : {1, 2, 5}) {
    EXPECT_THAT(Ordered("id desc", size), ElementsAre(5, 4, 3, 2, 1));
    EXPECT_THAT(Ordered("value", size), ElementsAre(5, 1, 4, 2, 3));
    EXPECT_THAT(Ordered(" value  DESC ", size), ElementsAre(1, 4, 5, 2, 3));
    EXPECT_THAT(Ordered("state asc", size), ElementsAre(3, 1, 4, 5, 2));
    EXPECT_THAT(Ordered("worker", size), ElementsAre(5, 3, 1, 4, 2));
    EXPECT_THAT(Ordered("duration", size), ElementsAre(4, 2, 1, 5, 3));
    EXPECT_THAT(Ordered("metrics.heat in K desc", size), ElementsAre(4, 5, 1, 2, 3));
    EXPECT_THAT(Ordered("id desc", size, "state = completed"), ElementsAre(5, 4, 1));
    EXPECT_THAT(Ordered("value desc", size, "id > 1"), ElementsAre(4, 5, 2, 3));
  }
}

TEST_F(TrialOrderTest, AVariableOrdersMoreTrialsThanOneRead) {
  Create(absl::StrCat(kPlane, "algorithm: 'random'"));
  const v1::AskResponse asked = Ask(1500);
  std::vector<int64_t> expected;
  for (const v1::Trial& trial : asked.trials()) expected.push_back(trial.id());
  std::ranges::sort(expected, {}, [&](int64_t id) {
    return asked.trials(id - 1).params().at("x").array().values(1);
  });
  EXPECT_EQ(Ordered("params.x[1]", 700), expected);
}

TEST_F(TrialOrderTest, LargeTrialsShortenAPageAndNoneIsSkipped) {
  Create("parameters { name: 'x' vector { size: 100000 lower: 0 upper: 1 } } algorithm: 'random'");
  for (const int value : {5, 1, 6, 3, 2, 4}) Tell(AskOne().id(), absl::StrCat("value: ", value));
  EXPECT_EQ(Unwrap(TryList("order_by: 'value'")).trials_size(), 3);
  EXPECT_THAT(Ordered("value", 100), ElementsAre(2, 5, 4, 6, 1, 3));
}

TEST_F(TrialOrderTest, TheBestOrderPutsFeasibleTrialsFirstAndThenTheNearest) {
  Create(absl::StrCat(kPlane, "objectives { direction: DIRECTION_MAXIMIZE }",
                      "constraints { metric: 'heat' upper: 10 }"));
  Ask(7);
  const auto tell = [&](int id, double value, double heat) {
    Tell(id, absl::StrCat("value: ", value, " metrics { key: 'heat' value: ", heat, " }"));
  };
  tell(1, 9, 30);
  tell(2, 1, 10);
  Tell(3, "failure: 'no'");
  tell(4, 8, 11);
  tell(6, 3, 2);
  tell(7, 2, 5);
  for (const int size : {1, 3, 7}) {
    EXPECT_THAT(Ordered("best", size), ElementsAre(6, 7, 2, 4, 1, 3, 5));
    EXPECT_THAT(Ordered("best desc", size), ElementsAre(1, 4, 2, 7, 6, 3, 5));
    EXPECT_THAT(Ordered("feasible desc", size), ElementsAre(2, 6, 7, 1, 3, 4, 5));
    EXPECT_THAT(Ordered("best", size, "metrics.heat >= 10"), ElementsAre(2, 4, 1));
  }
}

TEST_F(TrialOrderTest, UnderNoiseALuckyDrawDoesNotLeadTheBestPoint) {
  Create("parameters { name: 'n' integer { lower: 0 upper: 9 } } noisy: true");
  v1::ImportTrialsRequest request = Text{"session_id: 's'"};
  for (const auto& [n, value] : {std::pair{1, -5}, {1, 50}, {1, 51}, {2, 1}, {2, 2}, {2, 1}}) {
    v1::ImportedTrial& trial = *request.add_trials();
    (*trial.mutable_params())["n"].set_integer(n);
    trial.mutable_result()->set_value(value);
  }
  ASSERT_THAT(service_->ImportTrials(request), IsOk());
  EXPECT_THAT(Ordered("best"), ElementsAre(4, 5, 6, 1, 2, 3));
}

TEST_F(TrialOrderTest, RefusesWhatItCannotOrderBy) {
  Create();
  Ask(3);
  EXPECT_THAT(TryList("order_by: 'colour'"), IsFieldError("order_by", "params.VARIABLE"));
  EXPECT_THAT(TryList("order_by: 'params.x'"), IsFieldError("order_by", "\"x[0]\""));
  const std::string token = Unwrap(TryList("page_size: 1")).next_page_token();
  EXPECT_THAT(TryList("order_by: 'id desc' page_token: '" + token + "'"),
              IsFieldError("page_token", "order"));
  // Until a trial is completed, any metric may still come.
  EXPECT_THAT(TryList("order_by: 'metrics.gian'"), IsOk());
  Tell(2, "value: 1 metrics { key: 'gain' value: 2 }");
  EXPECT_THAT(TryList("order_by: 'metrics.gian'"), IsFieldError("order_by", "gain, value"));
}

}  // namespace
}  // namespace natgrad::server

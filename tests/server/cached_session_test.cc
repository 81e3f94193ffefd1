#include "server/service/cached_session.h"

#include <thread>

#include "server/records/history.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

// The session "s" in a cache entry of its own, with one trial running under a lease of half a
// second.
class CachedSessionTest : public ServiceTest {
 protected:
  CachedSessionTest() {
    Create(kPlane + std::string("algorithm: 'random' lease_duration { nanos: 500000000 }"));
    AskOne();
    service_.reset();
  }

  absl::Status Use(const std::function<void(Session&)>& act) {
    return cached_->Use([&](StoreWriter& store, std::unique_ptr<Session>& session) {
      if (!session) {
        const SessionRow row = Unwrap(ReadSessionRow(store, {kDefaultProject, "s"}));
        session = Unwrap(Session::Load(environment_, store, row));
      }
      act(*session);
      return absl::OkStatus();
    });
  }

  static int64_t LeaseOne(Session& session) {
    PendingAsk ask;
    return Unwrap(session.TellAndAsk({}, 1, ask)).value().trials(0).id();
  }

  int64_t NextTrialOut() {
    int64_t id = 0;
    const auto ask = [&id](Session& session) { id = LeaseOne(session); };
    EXPECT_THAT(Use(ask), IsOk());
    return id;
  }

  Environment environment_{
      .store = store_.get(), .clock = [this] { return now_; }, .project = kDefaultProject};
  std::unique_ptr<CachedSession> cached_ = NewSingleServerSession(environment_);
};

TEST_F(CachedSessionTest, SessionThatRunsOutOfMemoryIsLoadedAgain) {
  const auto ask_and_throw = [](Session& session) {
    LeaseOne(session);
    throw std::bad_alloc();
  };
  EXPECT_THAT(Use(ask_and_throw), IsError(absl::StatusCode::kUnavailable, "too little memory"));
  EXPECT_TRUE(cached_->empty());
  EXPECT_EQ(NextTrialOut(), 3);
}

TEST_F(CachedSessionTest, SlowStepExpiresNoLease) {
  const auto slow_step = [this](Session&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    now_ += absl::Seconds(1);
  };
  ASSERT_THAT(Use(slow_step), IsOk());
  EXPECT_EQ(NextTrialOut(), 2);
}

}  // namespace
}  // namespace natgrad::server

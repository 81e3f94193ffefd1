#include <fstream>

#include "server/store/sqlite_store.h"
#include "tests/server/service_fixture.h"
#include "tests/server/volatile_disk.h"
#include "tests/support/audit.h"

namespace natgrad::server {
namespace {

class PowerCutTest : public ServiceTest {
 protected:
  struct Cut {
    VolatileDisk::Image image;
    Told told;
  };

  ~PowerCutTest() override {
    volatile_disk_.on_step = [] {};
    Stop();
  }

  void Stop() {
    service_.reset();
    store_.reset();
  }

  void Open(const std::filesystem::path& folder) {
    Stop();
    store_ = Unwrap(OpenSqliteStore({.folder = folder, .vfs = VolatileDisk::kName}));
    service_ = std::make_unique<Service>(*store_, [this] { return now_; });
  }

  void NoteCut(double kept) { cuts_.push_back({volatile_disk_.Cut(kept, random_), told_}); }

  // Makes a store, and fills it over two lives of its server, with a cut at every few steps.
  void RunWithCuts() {
    volatile_disk_.on_step = [this, step = 0]() mutable {
      if (++step % 3 == 0) NoteCut(std::array{0.0, 0.5, 0.9, 1.0}[step % 4]);
    };
    for (int life = 0; life < 2; ++life) {
      Open(live_.path());
      Create(kPlane + std::string("algorithm: 'cma-es' seed: 1"));
      for (int i = 0; i < 8; ++i) {
        const int64_t id = AskOne().id();
        Tell(id, absl::StrCat("value: ", id));
        told_[id] = id;
        NoteCut(0);
      }
    }
    Stop();
    volatile_disk_.on_step = [] {};
  }

  // What is wrong when a server starts on the remains, and goes on.
  std::string Recover(const Cut& cut) {
    const ScratchFolder remains;
    for (const auto& [name, contents] : cut.image) std::ofstream(remains.path() / name) << contents;
    const auto store = OpenSqliteStore({.folder = remains.path(), .vfs = VolatileDisk::kName});
    if (!store.ok()) return store.status().ToString();
    Service service(**store, [this] { return now_; });
    const absl::Status asked = service.Ask(Text{"session_id: 's'"}).status();
    return asked.ok() || absl::IsNotFound(asked) ? Audit(service, "s", cut.told) : asked.ToString();
  }

  VolatileDisk volatile_disk_;
  ScratchFolder live_;
  std::mt19937 random_{1};
  Told told_;
  std::vector<Cut> cuts_;
};

TEST_F(PowerCutTest, LosesNothingAcknowledgedWhereverItFalls) {
  RunWithCuts();
  EXPECT_GT(cuts_.size(), 100);
  for (size_t i = 0; i < cuts_.size(); ++i) EXPECT_EQ(Recover(cuts_[i]), "") << "cut " << i;
}

TEST_F(PowerCutTest, WouldLoseResultsWithoutSyncs) {
  volatile_disk_.skipped_sync = SQLITE_OK;
  RunWithCuts();
  NoteCut(0);
  EXPECT_THAT(Recover(cuts_.back()), testing::HasSubstr("lost"));
}

TEST_F(PowerCutTest, KeepsAResultThatOneServerWroteAndTheNextAcknowledged) {
  Open(live_.path());
  Create();
  AskOne();
  volatile_disk_.skipped_sync = SQLITE_IOERR_FSYNC;
  ASSERT_FALSE(TryTell("results { trial_id: 1 value: 1 }").ok());
  // As after kill -9: the next server finds the unsynced bytes in the kernel's cache.
  const ScratchFolder cached;
  std::filesystem::copy(live_.path(), cached.path());
  Stop();
  volatile_disk_.skipped_sync.reset();

  Open(cached.path());
  ASSERT_TRUE(Tell(1, "value: 1").repeated());
  told_[1] = 1;
  NoteCut(0);
  EXPECT_EQ(Recover(cuts_.back()), "");
}

}  // namespace
}  // namespace natgrad::server

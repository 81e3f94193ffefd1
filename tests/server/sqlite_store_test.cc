#include "server/store/sqlite_store.h"

#include <gtest/gtest.h>

#include <fstream>
#include <future>
#include <sstream>
#include <thread>

#include "server/store/file_system.h"
#include "server/store/group_commit.h"
#include "server/store/sqlite_connection.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/status_matchers.h"

namespace natgrad::server {
namespace {

using absl::StatusCode;

class SqliteStoreTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Store>> Open() { return OpenSqliteStore({folder_.path()}); }
  std::unique_ptr<SqliteConnection> Connect() { return Unwrap(SqliteConnection::Open(file_, "")); }

  std::string Contents() const {
    std::ostringstream contents;
    contents << std::ifstream(file_).rdbuf();
    return contents.str();
  }

  ScratchFolder folder_;
  std::filesystem::path file_ = folder_.path() / kDatabaseFileName;
};

TEST_F(SqliteStoreTest, FolderServesOneStoreAtATime) {
  std::unique_ptr<Store> first = Unwrap(Open());
  EXPECT_THAT(Open(), IsError(StatusCode::kFailedPrecondition, "in use by another natgrad"));
  first.reset();
  EXPECT_THAT(Open(), IsOk());
}

TEST_F(SqliteStoreTest, NewerFormatIsRefusedUntouched) {
  ASSERT_THAT(Open(), IsOk());
  ASSERT_THAT(Connect()->RunScript("PRAGMA user_version = 99"), IsOk());
  const std::string before = Contents();
  EXPECT_THAT(Open(), IsError(StatusCode::kFailedPrecondition, "storage format 99"));
  EXPECT_EQ(Contents(), before);
}

TEST_F(SqliteStoreTest, OtherFilesAreRefusedUntouched) {
  ASSERT_THAT(Connect()->RunScript("CREATE TABLE recipes (name)"), IsOk());
  const std::string before = Contents();
  EXPECT_THAT(Open(), IsError(StatusCode::kFailedPrecondition, "another program"));
  EXPECT_EQ(Contents(), before);

  std::ofstream(file_) << std::string(200, 'x');
  EXPECT_THAT(Open(), IsError(StatusCode::kDataLoss, "not a database"));
}

TEST_F(SqliteStoreTest, LargeDeletionIsSpreadOverLaterCommits) {
  std::unique_ptr<Store> store = Unwrap(Open());
  Change many{.session = 1};
  for (int id = 1; id <= 5'000; ++id) many.trials.push_back({.id = id});
  store->Write(many);
  ASSERT_THAT(store->Await(store->Write({.session = 1, .deletion = true})), IsOk());
  EXPECT_GT(Unwrap(Connect()->QueryInteger("SELECT count(*) FROM trials")), 0);

  store.reset();
  store = Unwrap(Open());
  for (int i = 0; i < 2; ++i) ASSERT_THAT(store->Await(store->Write({.session = 2})), IsOk());
  EXPECT_EQ(Unwrap(Connect()->QueryInteger("SELECT count(*) FROM trials")), 0);
}

TEST(GroupCommitTest, SnapshotThatDoesNotFitCostsNoResult) {
  std::vector<SessionKey> stored;
  GroupCommit commits([&](const std::vector<Change>& group) {
    if (std::ranges::any_of(group, &Change::dispensable)) throw std::bad_alloc();
    for (const Change& change : group) stored.push_back(change.session);
    return absl::OkStatus();
  });
  commits.Write({.session = 1});
  commits.Write({.session = 2, .snapshot = "large", .dispensable = true});
  EXPECT_THAT(commits.Await(commits.Write({.session = 3})), IsOk());
  EXPECT_THAT(stored, testing::ElementsAre(1, 3));
}

TEST_F(SqliteStoreTest, FileSystemsAreTrustedByTheirTypeAndOptions) {
  const std::string table = folder_.path() / "mounts";
  const auto sharing = [&](const std::string& type_and_options) {
    std::ofstream(table) << "disk / ext4 rw 0 0\n"
                         << "server " << folder_.path().string() << " " << type_and_options
                         << " 0 0\nother " << folder_.path().string() << "x cifs rw 0 0\n";
    return Unwrap(SharingOf(folder_.path(), table.c_str()));
  };
  EXPECT_EQ(sharing("xfs rw"), Sharing::kThisMachine);
  EXPECT_EQ(sharing("nfs4 rw,hard,local_lock=none"), Sharing::kSharedWithLocks);
  EXPECT_EQ(sharing("nfs rw,nolock,local_lock=all"), Sharing::kSharedWithoutLocks);
  EXPECT_EQ(sharing("lustre rw,flock"), Sharing::kSharedWithLocks);
  EXPECT_EQ(sharing("lustre rw,localflock"), Sharing::kSharedWithoutLocks);
  EXPECT_EQ(sharing("fuse.sshfs rw"), Sharing::kSharedWithoutLocks);
}

TEST(GroupCommitTest, WritesThatArriveDuringACommitShareTheNext) {
  std::promise<void> started;
  std::promise<void> released;
  std::vector<size_t> group_sizes;
  GroupCommit commits([&](const std::vector<Change>& group) {
    group_sizes.push_back(group.size());
    if (group_sizes.size() == 1) {
      started.set_value();
      released.get_future().wait();
    }
    return absl::OkStatus();
  });
  {
    std::vector<std::jthread> writers;
    for (int i = 0; i < 9; ++i) {
      writers.emplace_back(
          [&commits, write = commits.Write({})] { EXPECT_THAT(commits.Await(write), IsOk()); });
      if (i == 0) started.get_future().wait();
    }
    released.set_value();
  }
  EXPECT_THAT(group_sizes, testing::ElementsAre(1, 8));
}

}  // namespace
}  // namespace natgrad::server

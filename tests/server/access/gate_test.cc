#include "server/access/gate.h"

#include <gmock/gmock.h>

#include <fstream>

#include "absl/time/clock.h"
#include "server/access/token_file.h"
#include "server/store/location.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/status_matchers.h"

namespace natgrad::server {
namespace {

using ::std::chrono::milliseconds;
using ::testing::ElementsAre;
using ::testing::Optional;

class GateTest : public ::testing::Test {
 protected:
  static void Give(Gate& gate, std::string_view file) {
    gate.RequireTokens(Unwrap(ParseGrants(file)));
  }

  const std::unique_ptr<Store> store_ = Unwrap(OpenStore({}));
  Projects projects_{*store_, absl::Now};
};

TEST_F(GateTest, TheOperatorIsAnAdminWithNoProjectNamed) {
  Gate gate(projects_);
  const auto is_operator = [&](const char* authorization) {
    const Caller caller = Unwrap(gate.Admit(authorization, Method::kMetrics));
    EXPECT_EQ(caller.project->name, kDefaultProject);
    return caller.is_operator;
  };
  EXPECT_TRUE(is_operator(""));
  Give(gate, "a\nb admin\nc admin default\nd reader");
  EXPECT_TRUE(is_operator("Bearer a"));
  EXPECT_TRUE(is_operator("bearer  b"));
  EXPECT_FALSE(is_operator("Bearer c"));
  EXPECT_FALSE(is_operator("Bearer d"));
  for (const char* wrong : {"", "a", "Basic a", "Bearer ", "Bearer A", "Bearer aa"}) {
    EXPECT_TRUE(absl::IsUnauthenticated(gate.Admit(wrong, Method::kMetrics).status())) << wrong;
  }
}

TEST_F(GateTest, AStreamOutlastsANewRoleButNotANewProject) {
  Gate gate(projects_);
  Give(gate, "a admin red");
  const Caller caller = Unwrap(gate.Admit("Bearer a", Method::kWatchSession));
  Give(gate, "a reader red");
  EXPECT_THAT(gate.Confirm("Bearer a", caller), IsOk());
  Give(gate, "a admin blue");
  EXPECT_TRUE(absl::IsPermissionDenied(gate.Confirm("Bearer a", caller)));
}

TEST(RateLimitTest, AdmitsOneSecondsWorthAtOnceAndThenEvenly) {
  RateLimit limit(10);
  // Idle time earns no more than one burst.
  for (const int hour : {1, 2}) {
    const RateLimit::Time start(std::chrono::hours{hour});
    for (int i = 0; i < 10; ++i) EXPECT_EQ(limit.Take(start), std::nullopt);
    EXPECT_THAT(limit.Take(start), Optional(milliseconds(100)));
    EXPECT_THAT(limit.Take(start + milliseconds(70)), Optional(milliseconds(30)));
    EXPECT_EQ(limit.Take(start + milliseconds(100)), std::nullopt);
    EXPECT_THAT(limit.Take(start + milliseconds(100)), Optional(milliseconds(100)));
  }
}

TEST(TokenFileTest, AHalfWrittenLineGrantsNothing) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "tokens";
  std::ofstream(path) << "old";
  TokenFile file(path);
  ASSERT_THAT(file.Load(), IsOk());
  std::ofstream(path) << "new";
  EXPECT_EQ(file.Poll(), std::nullopt);
  std::ofstream(path, std::ios::app) << " reader red";
  EXPECT_EQ(file.Poll(), std::nullopt);
  EXPECT_THAT(file.Poll(), Optional(ElementsAre(Grant{"new", Role::kReader, "red"})));
  EXPECT_EQ(file.Poll(), std::nullopt);
}

}  // namespace
}  // namespace natgrad::server

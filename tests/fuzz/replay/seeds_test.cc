#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/fuzz/targets/targets.h"

namespace natgrad::fuzz {
namespace {

class Seeds : public testing::TestWithParam<Target> {};

// A seed named "bad-..." must be refused, and any other accepted. So a seed that a change of the
// format has made useless fails here.
TEST_P(Seeds, AreAcceptedOrRefusedAsNamed) {
  int seeds = 0;
  for (const auto& seed :
       std::filesystem::directory_iterator(std::filesystem::path(SEEDS) / GetParam().name)) {
    std::ostringstream bytes;
    bytes << std::ifstream(seed.path()).rdbuf();
    const absl::Status status = GetParam().run(bytes.str());
    EXPECT_NE(status.ok(), seed.path().filename().string().starts_with("bad-"))
        << seed.path() << ": " << status;
    ++seeds;
  }
  EXPECT_GT(seeds, 0);
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Seeds, testing::ValuesIn(kTargets),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace natgrad::fuzz

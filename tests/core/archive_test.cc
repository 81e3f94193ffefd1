#include "core/support/archive.h"

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <array>
#include <deque>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "tests/support/status_matchers.h"

namespace natgrad {
namespace {

struct State {
  void Transfer(Archive& archive) { archive(number, maybe, text, pairs, fixed, map, set, matrix); }

  double number = 0;
  std::optional<int> maybe;
  std::string text;
  std::deque<std::pair<int, bool>> pairs;
  std::array<float, 2> fixed{};
  absl::flat_hash_map<int, std::vector<double>> map;
  std::set<int64_t> set;
  Eigen::MatrixXd matrix;
};

State Example() {
  return {0.1,    7,
          "text", {{1, true}},
          {2, 3}, {{4, {5, 6}}, {-1, {}}},
          {8, 9}, Eigen::MatrixXd::Identity(2, 3)};
}

TEST(ArchiveTest, RestoresEveryKindOfValue) {
  State saved = Example();
  State restored;
  ASSERT_THAT(Archive::Restore(Archive::Save(saved), restored), IsOk());
  const auto fields = [](const State& state) {
    return std::tie(state.number, state.maybe, state.text, state.pairs, state.fixed, state.map,
                    state.set, state.matrix);
  };
  EXPECT_TRUE(fields(restored) == fields(saved));
}

TEST(ArchiveTest, SizeIsTheLengthOfWhatIsSaved) {
  State state = Example();
  int number = 3;
  EXPECT_EQ(Archive::Size(state, number), Archive::Save(state, number).size());
}

TEST(ArchiveTest, RestoringReplacesWhatWasThere) {
  State empty;
  State restored = Example();
  ASSERT_THAT(Archive::Restore(Archive::Save(empty), restored), IsOk());
  EXPECT_EQ(Archive::Save(restored), Archive::Save(empty));
}

TEST(ArchiveTest, ASharedObjectIsSavedOnceAndSharedAgain) {
  const auto large = std::make_shared<std::string>(1000, 'x');
  std::vector saved = {large, std::make_shared<std::string>("small"), large};
  EXPECT_LT(Archive::Size(saved), 1100U);
  std::vector<std::shared_ptr<std::string>> restored;
  ASSERT_THAT(Archive::Restore(Archive::Save(saved), restored), IsOk());
  EXPECT_EQ(*restored.at(0), *large);
  EXPECT_EQ(*restored.at(1), "small");
  EXPECT_EQ(restored.at(2), restored.at(0));
}

TEST(ArchiveTest, EqualTablesGiveEqualBytes) {
  absl::flat_hash_map<int, int> rising;
  absl::flat_hash_map<int, int> falling(1000);
  for (int i = 0; i < 100; ++i) {
    rising[i] = i;
    falling[99 - i] = 99 - i;
  }
  EXPECT_EQ(Archive::Save(rising), Archive::Save(falling));
}

TEST(ArchiveTest, RefusesBytesOfAnyOtherLength) {
  State state = Example();
  const std::string saved = Archive::Save(state);
  for (size_t size = 0; size < saved.size(); ++size) {
    EXPECT_FALSE(Archive::Restore(saved.substr(0, size), state).ok()) << size;
  }
  EXPECT_FALSE(Archive::Restore(saved + "x", state).ok());
}

TEST(ArchiveTest, RefusesAHugeSizeWithoutAllocating) {
  uint64_t size = uint64_t{1} << 31U;
  std::vector<double> numbers;
  Eigen::MatrixXd matrix;
  EXPECT_FALSE(Archive::Restore(Archive::Save(size), numbers).ok());
  EXPECT_FALSE(Archive::Restore(Archive::Save(size, size), matrix).ok());
  EXPECT_EQ(numbers.size() + matrix.size(), 0U);
}

TEST(ArchiveTest, RefusesWhatTheTypeCannotHold) {
  uint8_t two = 2;
  bool flag = false;
  EXPECT_FALSE(Archive::Restore(Archive::Save(two), flag).ok());
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Identity(2, 3);
  Eigen::VectorXd vector;
  EXPECT_FALSE(Archive::Restore(Archive::Save(matrix), vector).ok());
}

}  // namespace
}  // namespace natgrad

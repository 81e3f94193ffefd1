#include "server/export/trial_selection.h"

#include "absl/strings/str_cat.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {
namespace {

class TrialSelectionTest : public ServiceTest {
 protected:
  std::vector<int64_t> Selected(const std::string& fields, size_t sort_bytes) {
    const SessionRow row = Unwrap(ReadSessionRow(*store_, {kDefaultProject, "s"}));
    const TrialSelection selection =
        Unwrap(TrialSelection::Create(*store_, row, GetSession().spec(), Text{fields}, sort_bytes));
    std::vector<int64_t> ids;
    const auto note = [&ids](const v1::Trial& trial) {
      ids.push_back(trial.id());
      return absl::OkStatus();
    };
    EXPECT_TRUE(selection.VisitInOrder({.visit = note, .keep_alive = absl::OkStatus}).ok());
    return ids;
  }
};

TEST_F(TrialSelectionTest, KeysThatDoNotFitInMemoryAreSortedInSeveralRounds) {
  Create(absl::StrCat(kPlane, "algorithm: 'random'"));
  for (int i = 0; i < 40; ++i) {
    // Long and short names, so that a later key may fit where an earlier one did not.
    const v1::Trial trial = AskOne(std::string(i * 37 % 200, static_cast<char>('a' + (i % 5))));
    if (i % 9 != 0) Tell(trial.id(), absl::StrCat("value: ", i % 4));
  }
  for (const std::string fields : {"order_by: 'worker'", "order_by: 'value desc'",
                                   "order_by: 'worker desc' filter: 'value > 0' limit: 17"}) {
    const std::vector<int64_t> in_one_round = Selected(fields, TrialSelection::kDefaultSortBytes);
    EXPECT_GE(in_one_round.size(), 17);
    for (const size_t sort_bytes : {0, 300, 1000}) {
      EXPECT_EQ(Selected(fields, sort_bytes), in_one_round) << fields << ", " << sort_bytes;
    }
  }
}

}  // namespace
}  // namespace natgrad::server

#include <gtest/gtest.h>

#include <functional>

#include "server/store/location.h"
#include "server/store/sqlite_store.h"
#include "tests/server/scratch_database.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/status_matchers.h"

namespace natgrad::server {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

struct StoreKind {
  std::string name;
  std::function<absl::StatusOr<std::unique_ptr<Store>>(const std::filesystem::path&)> open;
};

// What every store must do.
class StoreConformance : public testing::TestWithParam<StoreKind> {
 protected:
  static constexpr PageLimit kAll{100, 1000};

  void Commit(Change change) {
    ASSERT_THAT(store_->Await(store_->Write(std::move(change))), IsOk());
  }

  void CreateWithTrials(SessionKey key, const std::string& id) {
    Commit(
        {.session = key,
         .creation = Change::Creation{{"p", id}, "definition"},
         .status = StatusRow{1, "status"},
         .trials = {{1, 3, false, 0.5, "one"}, {2, 1, true, {}, "two"}, {3, 3, false, -2, "three"}},
         .attachments = {{1, "first"}, {3, "third"}},
         .measurements = {{1, 0, "1a"}, {3, 0, "3a"}, {3, 1, "3b"}},
         .event = EventRow{1, -7, "event"},
         .milestones = {{4, "milestone"}},
         .snapshot = "snapshot"});
  }

  static auto HasId(int64_t id) { return Field(&TrialRow::id, id); }

  ScratchFolder folder_;
  std::unique_ptr<Store> store_ = Unwrap(GetParam().open(folder_.path()));
};

TEST_P(StoreConformance, KeepsBytesAndTextsExactly) {
  const std::string id = "'; DROP TABLE trials; -- é";
  const std::string bytes("\0\xff\0", 3);
  Commit({.session = 5,
          .creation = Change::Creation{{"p", id}, bytes},
          .status = StatusRow{2, ""},
          .trials = {{1, 3, false, 0.1 + 0.2, bytes}}});
  const SessionRow session = *Unwrap(store_->FindSession({"p", id}));
  EXPECT_EQ(session.key, 5);
  EXPECT_EQ(session.definition, bytes);
  EXPECT_EQ(session.status.state, 2);
  EXPECT_EQ(Unwrap(store_->FindTrial(5, 1))->value, 0.1 + 0.2);
  EXPECT_EQ(Unwrap(store_->FindTrial(5, 1))->body, bytes);
  EXPECT_FALSE(Unwrap(store_->FindSession({"p", "other"})));
  EXPECT_FALSE(Unwrap(store_->FindSnapshot(5)));
}

TEST_P(StoreConformance, LaterWritesReplaceEarlierOnes) {
  CreateWithTrials(1, "a");
  EXPECT_THAT(Unwrap(store_->ListOpenTrials(1)), ElementsAre(HasId(2)));
  store_->Write(
      {.session = 1, .status = StatusRow{1, "second"}, .trials = {{2, 2, true, {}, "x"}}});
  Commit({.session = 1,
          .status = StatusRow{3, "third"},
          .trials = {{2, 3, false, 1, "done"}},
          .milestones = {{4, "later"}, {2, "other"}},
          .snapshot = "new"});
  EXPECT_THAT(Unwrap(store_->ListMilestones(1)),
              ElementsAre(MilestoneRow{2, "other"}, MilestoneRow{4, "later"}));
  EXPECT_EQ(Unwrap(store_->FindStatus(1))->body, "third");
  EXPECT_EQ(Unwrap(store_->FindTrial(1, 2))->body, "done");
  EXPECT_EQ(Unwrap(store_->FindSnapshot(1)), "new");
  EXPECT_THAT(Unwrap(store_->ListOpenTrials(1)), IsEmpty());
}

TEST_P(StoreConformance, PagesEndAtEitherLimitButAreNeverEmpty) {
  CreateWithTrials(1, "a");
  EXPECT_THAT(Unwrap(store_->ListTrials(1, 0, {}, {2, 1000})).rows,
              ElementsAre(HasId(1), HasId(2)));
  EXPECT_THAT(Unwrap(store_->ListTrials(1, 0, {}, {100, 1})).rows, ElementsAre(HasId(1)));
  EXPECT_TRUE(Unwrap(store_->ListTrials(1, 0, {}, {2, 1000})).more);
  EXPECT_FALSE(Unwrap(store_->ListTrials(1, 1, {}, {2, 1000})).more);
  const Condition negative{Condition::Column::kValue, Condition::Comparison::kLess, 0};
  EXPECT_THAT(Unwrap(store_->ListTrials(1, 0, {negative}, kAll)).rows, ElementsAre(HasId(3)));
}

TEST_P(StoreConformance, EveryConditionMustHoldAndAMissingValueMeetsNone) {
  CreateWithTrials(1, "a");
  using enum Condition::Column;
  using enum Condition::Comparison;
  const auto listed = [&](const std::vector<Condition>& conditions) {
    return Unwrap(store_->ListTrials(1, 0, conditions, kAll)).rows;
  };
  EXPECT_THAT(listed({{kValue, kUnequal, 0.5}}), ElementsAre(HasId(3)));
  EXPECT_THAT(listed({{kValue, kAtLeast, 0.5}}), ElementsAre(HasId(1)));
  EXPECT_THAT(listed({{kId, kAtMost, 2}}), ElementsAre(HasId(1), HasId(2)));
  EXPECT_THAT(listed({{kState, kEqual, 3}, {kId, kGreater, 1}}), ElementsAre(HasId(3)));
  EXPECT_THAT(Unwrap(store_->ListSessions({"p", ""}, {{kState, kUnequal, 1}}, kAll)).rows,
              IsEmpty());
}

TEST_P(StoreConformance, ListsTrialsBackwards) {
  CreateWithTrials(1, "a");
  CreateWithTrials(2, "b");
  const Page<TrialRow> newest = Unwrap(store_->ListTrialsBefore(1, INT64_MAX, {}, {2, 1000}));
  EXPECT_THAT(newest.rows, ElementsAre(HasId(3), HasId(2)));
  EXPECT_TRUE(newest.more);
  const Condition completed{.column = Condition::Column::kState, .operand = 3};
  EXPECT_THAT(Unwrap(store_->ListTrialsBefore(1, 3, {completed}, kAll)).rows,
              ElementsAre(HasId(1)));
}

TEST_P(StoreConformance, ListsEventsAndTheirRequests) {
  CreateWithTrials(1, "a");
  Commit({.session = 1, .event = EventRow{2, std::nullopt, "second"}});
  EXPECT_THAT(Unwrap(store_->ListEvents(1, 1, kAll)).rows,
              ElementsAre(Field(&EventRow::body, "second")));
  EXPECT_THAT(Unwrap(store_->ListRequests(1, 10)),
              ElementsAre(Field(&RequestRow::request_hash, -7)));
  Commit({.session = 1, .event = EventRow{3, 8, "third"}});
  Commit({.session = 1, .event = EventRow{4, 9, "fourth"}});
  Commit({.session = 1, .event = EventRow{5, std::nullopt, "fifth"}});
  EXPECT_THAT(Unwrap(store_->ListRequests(1, 2)),
              ElementsAre(Field(&RequestRow::revision, 4), Field(&RequestRow::revision, 3)));
}

TEST_P(StoreConformance, ListsMeasurementsByTrialAndPlace) {
  CreateWithTrials(1, "a");
  CreateWithTrials(2, "b");
  Commit({.session = 1, .measurements = {{3, 1, "longer"}, {2, 0, "2a"}, {3, 2, "3c"}}});
  EXPECT_THAT(Unwrap(store_->FindMeasurements(1, 3, 1)),
              ElementsAre(MeasurementRow{3, 1, "longer"}, MeasurementRow{3, 2, "3c"}));
  EXPECT_THAT(Unwrap(store_->ListMeasuredTrials(1, 2)), ElementsAre(3, 2));
  const Page<MeasurementRow> page = Unwrap(store_->ListMeasurements(1, 1, 0, {2, 1000}));
  EXPECT_THAT(page.rows, ElementsAre(MeasurementRow{2, 0, "2a"}, MeasurementRow{3, 0, "3a"}));
  EXPECT_TRUE(page.more);
  EXPECT_THAT(Unwrap(store_->ListMeasurements(1, 3, 1, kAll)).rows,
              ElementsAre(MeasurementRow{3, 2, "3c"}));
}

TEST_P(StoreConformance, ErasesACurveBeforeItWritesTheNewOne) {
  CreateWithTrials(1, "a");
  CreateWithTrials(2, "b");
  const std::unique_ptr<StoreReader> frozen = Unwrap(store_->FreezeTrials({"p", "a"}));
  Commit({.session = 1, .erased_curves = {3}, .measurements = {{3, 0, "new"}}});
  EXPECT_THAT(Unwrap(store_->ListMeasurements(1, 0, 0, kAll)).rows,
              ElementsAre(MeasurementRow{1, 0, "1a"}, MeasurementRow{3, 0, "new"}));
  EXPECT_EQ(Unwrap(store_->FindMeasurements(2, 3, 0)).size(), 2);
  EXPECT_EQ(Unwrap(frozen->FindMeasurements(1, 3, 0)).size(), 2);
}

TEST_P(StoreConformance, SpentIdsOutlastTheirSession) {
  CreateWithTrials(1, "a");
  Commit({.session = 1, .spent_ids = {{{"p", "a"}, 2}}});
  Commit({.session = 1, .spent_ids = {{{"p", "a"}, 3}}, .deletion = true});
  EXPECT_EQ(Unwrap(store_->FindSpentIds({"p", "a"})), 3);
  EXPECT_EQ(Unwrap(store_->FindSpentIds({"q", "a"})), 0);
}

TEST_P(StoreConformance, DeletionTakesOnlyItsSession) {
  CreateWithTrials(1, "a");
  CreateWithTrials(2, "b");
  Commit({.session = 1, .deletion = true});
  EXPECT_THAT(Unwrap(store_->ListSessions({"p", ""}, {}, kAll)).rows,
              ElementsAre(Field(&SessionRow::id, "b")));
  EXPECT_FALSE(Unwrap(store_->FindStatus(1)));
  EXPECT_FALSE(Unwrap(store_->FindTrial(1, 1)));
  EXPECT_THAT(Unwrap(store_->ListEvents(1, 0, kAll)).rows, IsEmpty());
  EXPECT_THAT(Unwrap(store_->ListMilestones(1)), IsEmpty());
  EXPECT_TRUE(Unwrap(store_->FindTrial(2, 1)));
  EXPECT_THAT(Unwrap(store_->ListMeasuredTrials(1, 10)), IsEmpty());
  EXPECT_THAT(Unwrap(store_->ListMeasuredTrials(2, 10)), ElementsAre(3, 1));
  EXPECT_FALSE(Unwrap(store_->FindAttachment(1, 3)));
  EXPECT_EQ(Unwrap(store_->FindAttachment(2, 3)), "third");
  EXPECT_THAT(Unwrap(store_->ListAttachments(2, 1, kAll)).rows,
              ElementsAre(AttachmentRow{3, "third"}));
}

TEST_P(StoreConformance, ProjectsAreApartAndIdsAreInTheOrderOfTheirBytes) {
  CreateWithTrials(1, "a");
  CreateWithTrials(2, "B");
  Commit({.session = 3, .creation = Change::Creation{{"q", "a"}, ""}, .status = StatusRow{1, ""}});
  EXPECT_THAT(Unwrap(store_->ListProjects()), ElementsAre("p", "q"));
  EXPECT_EQ(Unwrap(store_->CountSessions("p")), 2);
  EXPECT_EQ(Unwrap(store_->FindSession({"q", "a"}))->key, 3);
  EXPECT_THAT(Unwrap(store_->ListSessions({"p", ""}, {}, kAll)).rows,
              ElementsAre(Field(&SessionRow::id, "B"), Field(&SessionRow::id, "a")));
  EXPECT_TRUE(Unwrap(store_->ListSessions({"p", ""}, {}, {100, 20})).more);
}

TEST_P(StoreConformance, FindsSeveralTrialsAtOnce) {
  CreateWithTrials(1, "a");
  EXPECT_THAT(Unwrap(store_->FindTrials(1, {3, 1, 3, 9})),
              testing::UnorderedElementsAre(HasId(1), HasId(3)));
}

TEST_P(StoreConformance, FrozenReaderSeesNoLaterWrite) {
  CreateWithTrials(1, "a");
  const std::unique_ptr<StoreReader> frozen = Unwrap(store_->Freeze());
  Commit({.session = 1, .deletion = true});
  CreateWithTrials(2, "b");
  EXPECT_THAT(Unwrap(frozen->ListSessions({"p", ""}, {}, kAll)).rows,
              ElementsAre(Field(&SessionRow::id, "a")));
  EXPECT_EQ(Unwrap(frozen->ListTrials(1, 0, {}, kAll)).rows.size(), 3);
}

TEST_P(StoreConformance, ChangeIsStoredWholeOrNotAtAll) {
  CreateWithTrials(1, "a");
  const WriteId clashing = store_->Write(
      {.session = 1, .status = StatusRow{1, "new"}, .event = EventRow{1, {}, "again"}});
  EXPECT_FALSE(store_->Await(clashing).ok());
  EXPECT_EQ(Unwrap(store_->FindStatus(1))->body, "status");
}

TEST_P(StoreConformance, LostWriteTakesAlongOnlyWhatBuildsOnIt) {
  CreateWithTrials(1, "a");
  const WriteId lost = store_->Write({.session = 1, .event = EventRow{1, {}, "again"}});
  EXPECT_FALSE(store_->Await(lost).ok());
  CreateWithTrials(2, "b");
  const WriteId next = store_->Write({.session = 1, .builds_on = lost, .status = {{1, "new"}}});
  EXPECT_TRUE(store_->IsLost(next));
  EXPECT_FALSE(store_->Await(next).ok());
  EXPECT_EQ(Unwrap(store_->FindStatus(1))->body, "status");
}

INSTANTIATE_TEST_SUITE_P(
    Stores, StoreConformance,
    testing::Values(
        StoreKind{"Sqlite", [](const auto& folder) { return OpenSqliteStore({folder}); }},
        StoreKind{"Memory", [](const auto&) { return OpenStore({}); }},
        StoreKind{"Postgres",
                  [](const auto&) { return OpenStore({.postgres = NewScratchDatabase()}); }}),
    [](const auto& kind) { return kind.param.name; });

}  // namespace
}  // namespace natgrad::server

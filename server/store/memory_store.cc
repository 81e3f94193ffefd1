#include "server/store/memory_store.h"

#include <algorithm>
#include <compare>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/node_hash_map.h"
#include "server/store/page_filler.h"

namespace natgrad::server {
namespace {

struct SessionTables {
  std::string definition;
  std::optional<StatusRow> status;
  absl::btree_map<int64_t, TrialRow> trials;
  absl::btree_set<int64_t> open_trials;
  absl::btree_map<int64_t, AttachmentRow> attachments;
  absl::btree_map<std::pair<int64_t, int64_t>, MeasurementRow> measurements;  // By trial and place.
  absl::btree_map<int64_t, EventRow> events;
  absl::btree_map<int64_t, MilestoneRow> milestones;
  std::optional<std::string> snapshot;
  SessionName name;
};

struct Tables {
  // Session keys by project, then by session id. A project without sessions has no entry.
  std::map<std::string, std::map<std::string, SessionKey>> projects;
  absl::node_hash_map<SessionKey, SessionTables> sessions;
  std::map<std::pair<std::string, std::string>, int64_t> spent_ids;  // By project and id.
};

// As in SQL, a missing value meets no condition.
bool Holds(const Condition& condition, std::optional<double> value) {
  if (!value) return false;
  const std::partial_ordering order = *value <=> condition.operand;
  switch (condition.comparison) {
    case Condition::Comparison::kEqual:
      return std::is_eq(order);
    case Condition::Comparison::kUnequal:
      return std::is_neq(order);
    case Condition::Comparison::kLess:
      return std::is_lt(order);
    case Condition::Comparison::kAtMost:
      return std::is_lteq(order);
    case Condition::Comparison::kGreater:
      return std::is_gt(order);
    case Condition::Comparison::kAtLeast:
      return std::is_gteq(order);
  }
  return false;
}

bool MeetsAll(const TrialRow& trial, const std::vector<Condition>& conditions) {
  return std::ranges::all_of(conditions, [&](const Condition& condition) {
    if (condition.column == Condition::Column::kValue) return Holds(condition, trial.value);
    return Holds(condition, condition.column == Condition::Column::kId ? trial.id : trial.state);
  });
}

class MemoryStore final : public Store {
 public:
  explicit MemoryStore(Tables tables = {}) : tables_(std::move(tables)) {}

  WriteId Write(Change change) override {
    // Declared before the lock, so that a deleted session's millions of rows are freed after the
    // lock is released.
    decltype(tables_.sessions)::node_type deleted;
    const std::lock_guard lock(mutex_);
    if (change.builds_on == kLost) return kLost;
    if (const auto& spent = change.spent_ids) {
      tables_.spent_ids[{spent->name.project, spent->name.id}] = spent->last_id;
    }
    if (change.deletion) {
      deleted = tables_.sessions.extract(change.session);
      if (deleted) Unlist(deleted.mapped().name);
    } else if (!Apply(std::move(change))) {
      return kLost;
    }
    return ++last_write_;
  }

  absl::Status Await(WriteId write) override {
    if (!IsLost(write)) return absl::OkStatus();
    return absl::UnavailableError("a write clashed with a stored row");
  }

  bool IsLost(WriteId write) const override { return write == kLost; }
  absl::Status health() const override { return absl::OkStatus(); }

  absl::StatusOr<std::unique_ptr<StoreReader>> Freeze() override {
    const std::lock_guard lock(mutex_);
    return std::make_unique<MemoryStore>(tables_);
  }

  // Freezing is copying here, so it pays to leave out the events and the other sessions.
  absl::StatusOr<std::unique_ptr<StoreReader>> FreezeTrials(const SessionName& name) override {
    const std::lock_guard lock(mutex_);
    Tables copy;
    const auto& keys = KeysOf(name.project);
    if (const auto found = keys.find(name.id); found != keys.end()) {
      const SessionTables& session = TablesOf(found->second);
      copy.projects[name.project].insert(*found);
      copy.sessions[found->second] = {.definition = session.definition,
                                      .status = session.status,
                                      .trials = session.trials,
                                      .attachments = session.attachments,
                                      .measurements = session.measurements,
                                      .name = name};
    }
    return std::make_unique<MemoryStore>(std::move(copy));
  }

  absl::StatusOr<std::vector<std::string>> ListProjects() override {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> names;
    names.reserve(tables_.projects.size());
    for (const auto& [name, ids] : tables_.projects) names.push_back(name);
    return names;
  }

  absl::StatusOr<int64_t> CountSessions(const std::string& project) override {
    const std::lock_guard lock(mutex_);
    return KeysOf(project).size();
  }

  absl::StatusOr<std::optional<SessionRow>> FindSession(const SessionName& name) override {
    const std::lock_guard lock(mutex_);
    const auto& keys = KeysOf(name.project);
    const auto found = keys.find(name.id);
    return found == keys.end() ? std::nullopt : RowOf(found->second);
  }

  absl::StatusOr<int64_t> FindSpentIds(const SessionName& name) override {
    const std::lock_guard lock(mutex_);
    const auto found = tables_.spent_ids.find({name.project, name.id});
    return found == tables_.spent_ids.end() ? 0 : found->second;
  }

  absl::StatusOr<std::optional<StatusRow>> FindStatus(SessionKey session) override {
    const std::lock_guard lock(mutex_);
    return TablesOf(session).status;
  }

  absl::StatusOr<Page<SessionRow>> ListSessions(const SessionName& after,
                                                const std::vector<Condition>& conditions,
                                                PageLimit limit) override {
    const std::lock_guard lock(mutex_);
    const auto& keys = KeysOf(after.project);
    PageFiller<SessionRow> page(limit);
    for (auto next = keys.upper_bound(after.id); next != keys.end(); ++next) {
      std::optional<SessionRow> row = RowOf(next->second);
      if (!row || !MeetsAll({.state = row->status.state}, conditions)) continue;
      const size_t bytes = row->definition.size() + row->status.body.size();
      if (!page.Add(*std::move(row), bytes)) break;
    }
    return page.Take();
  }

  absl::StatusOr<std::optional<TrialRow>> FindTrial(SessionKey session, int64_t id) override {
    const std::lock_guard lock(mutex_);
    const auto& trials = TablesOf(session).trials;
    const auto found = trials.find(id);
    return found == trials.end() ? std::nullopt : std::optional(found->second);
  }

  absl::StatusOr<std::vector<TrialRow>> FindTrials(SessionKey session,
                                                   const std::vector<int64_t>& ids) override {
    const absl::btree_set<int64_t> distinct(ids.begin(), ids.end());
    const std::lock_guard lock(mutex_);
    return TrialsAmong(TablesOf(session), distinct);
  }

  absl::StatusOr<Page<TrialRow>> ListTrials(SessionKey session, int64_t after_id,
                                            const std::vector<Condition>& conditions,
                                            PageLimit limit) override {
    const std::lock_guard lock(mutex_);
    const auto& trials = TablesOf(session).trials;
    return PageOf(trials.upper_bound(after_id), trials.end(), limit,
                  [&](const TrialRow& trial) { return MeetsAll(trial, conditions); });
  }

  absl::StatusOr<Page<TrialRow>> ListTrialsBefore(SessionKey session, int64_t before_id,
                                                  const std::vector<Condition>& conditions,
                                                  PageLimit limit) override {
    const std::lock_guard lock(mutex_);
    const auto& trials = TablesOf(session).trials;
    return PageOf(std::reverse_iterator(trials.lower_bound(before_id)), trials.rend(), limit,
                  [&](const TrialRow& trial) { return MeetsAll(trial, conditions); });
  }

  absl::StatusOr<std::vector<TrialRow>> ListOpenTrials(SessionKey session) override {
    const std::lock_guard lock(mutex_);
    const SessionTables& tables = TablesOf(session);
    return TrialsAmong(tables, tables.open_trials);
  }

  absl::StatusOr<std::optional<std::string>> FindAttachment(SessionKey session,
                                                            int64_t trial_id) override {
    const std::lock_guard lock(mutex_);
    const auto& attachments = TablesOf(session).attachments;
    const auto found = attachments.find(trial_id);
    return found == attachments.end() ? std::nullopt : std::optional(found->second.body);
  }

  absl::StatusOr<Page<AttachmentRow>> ListAttachments(SessionKey session, int64_t after_id,
                                                      PageLimit limit) override {
    const std::lock_guard lock(mutex_);
    const auto& attachments = TablesOf(session).attachments;
    return PageOf(attachments.upper_bound(after_id), attachments.end(), limit,
                  [](const AttachmentRow&) { return true; });
  }

  absl::StatusOr<std::vector<MeasurementRow>> FindMeasurements(SessionKey session, int64_t trial_id,
                                                               int64_t first_place) override {
    const std::lock_guard lock(mutex_);
    const auto& measurements = TablesOf(session).measurements;
    std::vector<MeasurementRow> rows;
    for (auto next = measurements.lower_bound({trial_id, first_place});
         next != measurements.end() && next->second.trial_id == trial_id; ++next) {
      rows.push_back(next->second);
    }
    return rows;
  }

  absl::StatusOr<Page<MeasurementRow>> ListMeasurements(SessionKey session, int64_t after_id,
                                                        int64_t after_place,
                                                        PageLimit limit) override {
    const std::lock_guard lock(mutex_);
    const auto& measurements = TablesOf(session).measurements;
    return PageOf(measurements.upper_bound({after_id, after_place}), measurements.end(), limit,
                  [](const MeasurementRow&) { return true; });
  }

  absl::StatusOr<std::vector<int64_t>> ListMeasuredTrials(SessionKey session,
                                                          int64_t count) override {
    const std::lock_guard lock(mutex_);
    const auto& measurements = TablesOf(session).measurements;
    std::vector<int64_t> ids;
    for (auto next = measurements.rbegin(); next != measurements.rend() && ids.size() < count;
         ++next) {
      if (next->second.place == 0) ids.push_back(next->second.trial_id);
    }
    return ids;
  }

  absl::StatusOr<Page<EventRow>> ListEvents(SessionKey session, int64_t after_revision,
                                            PageLimit limit) override {
    const std::lock_guard lock(mutex_);
    const auto& events = TablesOf(session).events;
    return PageOf(events.upper_bound(after_revision), events.end(), limit,
                  [](const EventRow&) { return true; });
  }

  absl::StatusOr<std::vector<RequestRow>> ListRequests(SessionKey session, int64_t count) override {
    const std::lock_guard lock(mutex_);
    const auto& events = TablesOf(session).events;
    std::vector<RequestRow> requests;
    for (auto next = events.rbegin(); next != events.rend() && requests.size() < count; ++next) {
      if (const auto& hash = next->second.request_hash) requests.push_back({next->first, *hash});
    }
    return requests;
  }

  absl::StatusOr<std::vector<MilestoneRow>> ListMilestones(SessionKey session) override {
    const std::lock_guard lock(mutex_);
    std::vector<MilestoneRow> rows;
    for (const auto& [place, row] : TablesOf(session).milestones) rows.push_back(row);
    return rows;
  }

  absl::StatusOr<std::optional<std::string>> FindSnapshot(SessionKey session) override {
    const std::lock_guard lock(mutex_);
    return TablesOf(session).snapshot;
  }

 private:
  // The id that every refused write gets.
  static constexpr WriteId kLost = UINT64_MAX;

  template <typename Iterator, typename Filter, typename Row = Iterator::value_type::second_type>
  static Page<Row> PageOf(Iterator next, const Iterator& end, PageLimit limit,
                          const Filter& wanted) {
    PageFiller<Row> page(limit);
    for (; next != end; ++next) {
      if (wanted(next->second) && !page.Add(next->second, next->second.body.size())) break;
    }
    return page.Take();
  }

  static std::vector<TrialRow> TrialsAmong(const SessionTables& tables,
                                           const absl::btree_set<int64_t>& ids) {
    std::vector<TrialRow> rows;
    for (const int64_t id : ids) {
      const auto found = tables.trials.find(id);
      if (found != tables.trials.end()) rows.push_back(found->second);
    }
    return rows;
  }

  // Changes nothing and returns false if the session or the event exists already.
  bool Apply(Change change) {
    SessionTables& tables = tables_.sessions[change.session];
    if (change.event && tables.events.contains(change.event->revision)) return false;
    if (auto& creation = change.creation) {
      const SessionName& name = creation->name;
      if (!tables.name.id.empty() ||
          !tables_.projects[name.project].emplace(name.id, change.session).second) {
        return false;
      }
      tables.name = name;
      tables.definition = std::move(creation->definition);
    }
    for (TrialRow& trial : change.trials) {
      const int64_t id = trial.id;
      if (trial.open) {
        tables.open_trials.insert(id);
      } else {
        tables.open_trials.erase(id);
      }
      tables.trials.insert_or_assign(id, std::move(trial));
    }
    for (AttachmentRow& attachment : change.attachments) {
      const int64_t id = attachment.trial_id;
      tables.attachments.insert_or_assign(id, std::move(attachment));
    }
    for (const int64_t id : change.erased_curves) {
      tables.measurements.erase(tables.measurements.lower_bound({id, 0}),
                                tables.measurements.upper_bound({id, INT64_MAX}));
    }
    for (MeasurementRow& row : change.measurements) {
      const std::pair key(row.trial_id, row.place);
      tables.measurements.insert_or_assign(key, std::move(row));
    }
    if (auto& event = change.event) {
      const int64_t revision = event->revision;
      tables.events.try_emplace(tables.events.end(), revision, *std::move(event));
    }
    for (const MilestoneRow& row : change.milestones) tables.milestones[row.place] = row;
    if (change.status) tables.status = std::move(change.status);
    if (change.snapshot) tables.snapshot = std::move(change.snapshot);
    return true;
  }

  void Unlist(const SessionName& name) {
    auto& keys = tables_.projects[name.project];
    keys.erase(name.id);
    if (keys.empty()) tables_.projects.erase(name.project);
  }

  const std::map<std::string, SessionKey>& KeysOf(const std::string& project) const {
    const auto found = tables_.projects.find(project);
    return found == tables_.projects.end() ? no_keys_ : found->second;
  }

  const SessionTables& TablesOf(SessionKey session) const {
    const auto found = tables_.sessions.find(session);
    return found == tables_.sessions.end() ? no_tables_ : found->second;
  }

  std::optional<SessionRow> RowOf(SessionKey session) const {
    const SessionTables& tables = TablesOf(session);
    if (!tables.status) return std::nullopt;
    return SessionRow{session, tables.name.id, tables.definition, *tables.status};
  }

  const std::map<std::string, SessionKey> no_keys_;
  const SessionTables no_tables_{};

  std::mutex mutex_;
  // Guarded by mutex_.
  Tables tables_;
  WriteId last_write_ = 0;
};

}  // namespace

std::unique_ptr<Store> NewMemoryStore() { return std::make_unique<MemoryStore>(); }

}  // namespace natgrad::server

// The interface to where sessions are kept. A store orders and indexes rows of bytes, and does not
// know what the bytes mean. server/records defines their contents.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::server {

// Identifies a session in the store. A session that reuses a deleted session's id gets a new key.
using SessionKey = int64_t;

// The name by which users find a session. Ids are unique only within a project.
struct SessionName {
  std::string project;
  std::string id;
};

// The part of a session that changes, such as its progress. Each change rewrites it whole.
struct StatusRow {
  int state = 0;
  std::string body;
};

struct SessionRow {
  SessionKey key = 0;
  std::string id;
  std::string definition;
  StatusRow status;
};

struct TrialRow {
  int64_t id = 0;
  int state = 0;
  bool open = false;  // Still awaiting a result.
  std::optional<double> value;
  std::string body;
};

// The bulky part of a trial, kept apart so that listing trials does not read it. It is written
// once.
struct AttachmentRow {
  bool operator==(const AttachmentRow&) const = default;

  int64_t trial_id = 0;
  std::string body;
};

// A stretch of one trial's curve. A trial's rows have the places 0, 1, 2 and so on, and are few.
struct MeasurementRow {
  bool operator==(const MeasurementRow&) const = default;

  int64_t trial_id = 0;
  int64_t place = 0;
  std::string body;
};

// An entry of a session's journal: what changed at one revision.
struct EventRow {
  int64_t revision = 0;
  std::optional<int64_t> request_hash;
  std::string body;
};

// A point of a session's progress curves. A session has few of them, however long it runs.
struct MilestoneRow {
  bool operator==(const MilestoneRow&) const = default;

  int64_t place = 0;
  std::string body;
};

// Says which event a request produced, so that a repeat of the request can be recognized.
struct RequestRow {
  int64_t revision = 0;
  int64_t request_hash = 0;
};

// Numbers the writes in the order in which they were queued. Zero comes before all of them.
using WriteId = uint64_t;

// What one call did to one session. It is stored whole or not at all.
struct Change {
  struct Creation {
    SessionName name;
    std::string definition;
  };

  // Records that no new trial under this session name may get an id up to `last_id`. The record
  // outlasts the session.
  struct SpentIds {
    SessionName name;
    int64_t last_id = 0;
  };

  SessionKey session = 0;
  // An earlier write that this change depends on. If that write is lost, this one is too.
  WriteId builds_on = 0;
  std::optional<Creation> creation;
  std::optional<StatusRow> status;
  std::vector<TrialRow> trials;  // Each replaces the row of its id.
  std::vector<AttachmentRow> attachments;
  // The trials whose rows of measurements are deleted, before those of this change are written.
  std::vector<int64_t> erased_curves;
  std::vector<MeasurementRow> measurements;  // Each replaces the row of its trial and place.
  std::optional<EventRow> event;
  std::vector<MilestoneRow> milestones;  // Each replaces the row of its place.
  std::optional<std::string> snapshot;   // Replaces the session's snapshot.
  std::optional<SpentIds> spent_ids;     // Replaces the record for that name.
  bool deletion = false;                 // Deletes the session, with any rows of this change.
  bool dispensable = false;              // The store may drop this change rather than fail.
};

// A test that a listed row must pass: `column comparison operand`.
struct Condition {
  enum class Column : uint8_t { kId, kState, kValue };
  enum class Comparison : uint8_t { kEqual, kUnequal, kLess, kAtMost, kGreater, kAtLeast };

  Column column = Column::kId;
  Comparison comparison = Comparison::kEqual;
  double operand = 0;
};

// A page ends at either limit, but holds at least one row.
struct PageLimit {
  int rows = 0;
  size_t bytes = 0;
};

template <typename Row>
struct Page {
  std::vector<Row> rows;
  bool more = false;
};

// The reads of a store. They see only committed changes, and do not block writes.
class StoreReader {
 public:
  virtual ~StoreReader() = default;

  // Returns the projects that have a session, sorted by name.
  virtual absl::StatusOr<std::vector<std::string>> ListProjects() = 0;
  virtual absl::StatusOr<int64_t> CountSessions(const std::string& project) = 0;

  virtual absl::StatusOr<std::optional<SessionRow>> FindSession(const SessionName& name) = 0;
  // Returns the stored Change::SpentIds::last_id for this name, or zero if there is none.
  virtual absl::StatusOr<int64_t> FindSpentIds(const SessionName& name) = 0;
  virtual absl::StatusOr<std::optional<StatusRow>> FindStatus(SessionKey session) = 0;
  // Lists the sessions of `after.project` whose ids come after `after.id`, in byte order. The
  // conditions may test only the state.
  virtual absl::StatusOr<Page<SessionRow>> ListSessions(const SessionName& after,
                                                        const std::vector<Condition>& conditions,
                                                        PageLimit limit) = 0;

  virtual absl::StatusOr<std::optional<TrialRow>> FindTrial(SessionKey session, int64_t id) = 0;
  // Returns the trials among `ids` that exist, each once, in any order.
  virtual absl::StatusOr<std::vector<TrialRow>> FindTrials(SessionKey session,
                                                           const std::vector<int64_t>& ids) = 0;
  virtual absl::StatusOr<Page<TrialRow>> ListTrials(SessionKey session, int64_t after_id,
                                                    const std::vector<Condition>& conditions,
                                                    PageLimit limit) = 0;
  // Lists the trials before `before_id`, newest first.
  virtual absl::StatusOr<Page<TrialRow>> ListTrialsBefore(SessionKey session, int64_t before_id,
                                                          const std::vector<Condition>& conditions,
                                                          PageLimit limit) = 0;
  virtual absl::StatusOr<std::vector<TrialRow>> ListOpenTrials(SessionKey session) = 0;

  virtual absl::StatusOr<std::optional<std::string>> FindAttachment(SessionKey session,
                                                                    int64_t trial_id) = 0;
  // Lists the attachments of the trials after `after_id`, by trial id.
  virtual absl::StatusOr<Page<AttachmentRow>> ListAttachments(SessionKey session, int64_t after_id,
                                                              PageLimit limit) = 0;

  // Returns one trial's rows from `first_place` on, in order.
  virtual absl::StatusOr<std::vector<MeasurementRow>> FindMeasurements(SessionKey session,
                                                                       int64_t trial_id,
                                                                       int64_t first_place) = 0;
  // Lists the rows after that of `after_id` and `after_place`, by trial id and then by place.
  virtual absl::StatusOr<Page<MeasurementRow>> ListMeasurements(SessionKey session,
                                                                int64_t after_id,
                                                                int64_t after_place,
                                                                PageLimit limit) = 0;
  // Returns the ids of the last `count` trials that have rows of measurements, newest first.
  virtual absl::StatusOr<std::vector<int64_t>> ListMeasuredTrials(SessionKey session,
                                                                  int64_t count) = 0;

  virtual absl::StatusOr<Page<EventRow>> ListEvents(SessionKey session, int64_t after_revision,
                                                    PageLimit limit) = 0;
  // Returns the last `count` events that have a request hash, newest first.
  virtual absl::StatusOr<std::vector<RequestRow>> ListRequests(SessionKey session,
                                                               int64_t count) = 0;

  // Returns all of the session's milestones, sorted by `place`.
  virtual absl::StatusOr<std::vector<MilestoneRow>> ListMilestones(SessionKey session) = 0;

  virtual absl::StatusOr<std::optional<std::string>> FindSnapshot(SessionKey session) = 0;
};

// The reads and writes of a store, which is all that a session in memory needs.
class StoreWriter : public virtual StoreReader {
 public:
  // Queues a change behind all earlier ones, and returns at once.
  virtual WriteId Write(Change change) = 0;

  // Returns OK once `write` is on disk, or an error once it is lost. By then every earlier write is
  // also stored or lost. Concurrent callers share a commit.
  virtual absl::Status Await(WriteId write) = 0;
};

// Locks one session of a store that other servers share. Between Begin and Commit no other server
// changes the session, Await only makes writes visible to the transaction's own reads, and after
// one error every call fails. The object can begin again after Commit. Not safe for concurrent use.
class SessionTransaction : public StoreWriter {
 public:
  struct LockedRow {
    SessionKey key = 0;
    StatusRow status;
  };
  enum class IfLocked : uint8_t { kWait, kGiveUp };

  // Takes the lock, and returns the session's row if the session exists. With kGiveUp, it returns
  // ABORTED while another server holds the lock.
  virtual absl::StatusOr<std::optional<LockedRow>> Begin(IfLocked if_locked) = 0;

  // Stores the writes and releases the lock. After an error, either all are stored or none is.
  virtual absl::Status Commit() = 0;
};

// A whole store, as a server owns it. Safe for concurrent use.
class Store : public StoreWriter {
 public:
  // OK, or the reason why writes fail at present.
  virtual absl::Status health() const = 0;

  // Finds out whether a store that has failed takes writes again. Call it about once a second.
  virtual void Recheck() {}

  // Whether `write` has failed. Never waits.
  virtual bool IsLost(WriteId write) const = 0;

  // How long the commit in progress has taken. Zero if there is none.
  virtual std::chrono::nanoseconds CommitAge() const { return {}; }

  // The time by the clock that all servers of this store share.
  virtual std::chrono::system_clock::time_point Now() const {
    return std::chrono::system_clock::now();
  }

  // Returns null if the store cannot be shared between servers. The transaction must not outlive
  // the store.
  virtual std::unique_ptr<SessionTransaction> NewSessionTransaction(const SessionName& /*name*/) {
    return nullptr;
  }

  // Returns a reader that keeps seeing the store as it is now. The reader is for one thread, and
  // must not outlive the store.
  virtual absl::StatusOr<std::unique_ptr<StoreReader>> Freeze() = 0;

  // As Freeze, but the reader need only find that session, and its trials with their attachments
  // and measurements.
  virtual absl::StatusOr<std::unique_ptr<StoreReader>> FreezeTrials(const SessionName& /*name*/) {
    return Freeze();
  }
};

}  // namespace natgrad::server

// Where sessions are kept. A store orders and indexes bytes; it does not know what they mean.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::server {

// Tells a session from an earlier one of the same id.
using SessionKey = int64_t;

// Each project has its own ids.
struct SessionName {
  std::string project;
  std::string id;
};

// What every change of a session rewrites.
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

// A large part of a trial, which lists of trials do not read. It is written once.
struct AttachmentRow {
  bool operator==(const AttachmentRow&) const = default;

  int64_t trial_id = 0;
  std::string body;
};

struct EventRow {
  int64_t revision = 0;
  std::optional<int64_t> request_hash;
  std::string body;
};

// A note on a session's course. It has few of them, whatever its length.
struct MilestoneRow {
  bool operator==(const MilestoneRow&) const = default;

  int64_t place = 0;
  std::string body;
};

struct RequestRow {
  int64_t revision = 0;
  int64_t request_hash = 0;
};

// A place in the order of writes. Zero is before all of them.
using WriteId = uint64_t;

// What one call did to one session. It is stored whole or not at all.
struct Change {
  struct Creation {
    SessionName name;
    std::string definition;
  };

  // No new trial under this name may get an id up to `last_id`. It outlasts the session.
  struct SpentIds {
    SessionName name;
    int64_t last_id = 0;
  };

  SessionKey session = 0;
  // An earlier write. If that one is lost, so is this.
  WriteId builds_on = 0;
  std::optional<Creation> creation;
  std::optional<StatusRow> status;
  std::vector<TrialRow> trials;  // Each replaces the row of its id.
  std::vector<AttachmentRow> attachments;
  std::optional<EventRow> event;
  std::vector<MilestoneRow> milestones;  // Each replaces the row of its place.
  std::optional<std::string> snapshot;   // Replaces the last one.
  std::optional<SpentIds> spent_ids;     // Replaces the last ones of that name.
  bool deletion = false;                 // Of all the session's rows, with those of this change.
  bool dispensable = false;              // A store may leave it out rather than fail.
};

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

// Reads see only what is on disk, and hold up no write.
class StoreReader {
 public:
  virtual ~StoreReader() = default;

  // Those that have a session, in order.
  virtual absl::StatusOr<std::vector<std::string>> ListProjects() = 0;
  virtual absl::StatusOr<int64_t> CountSessions(const std::string& project) = 0;

  virtual absl::StatusOr<std::optional<SessionRow>> FindSession(const SessionName& name) = 0;
  // Change::SpentIds::last_id, or zero.
  virtual absl::StatusOr<int64_t> FindSpentIds(const SessionName& name) = 0;
  virtual absl::StatusOr<std::optional<StatusRow>> FindStatus(SessionKey session) = 0;
  // Of one project, in the order of their ids' bytes. Conditions are on the state.
  virtual absl::StatusOr<Page<SessionRow>> ListSessions(const SessionName& after,
                                                        const std::vector<Condition>& conditions,
                                                        PageLimit limit) = 0;

  virtual absl::StatusOr<std::optional<TrialRow>> FindTrial(SessionKey session, int64_t id) = 0;
  // Those that exist, each once, in any order.
  virtual absl::StatusOr<std::vector<TrialRow>> FindTrials(SessionKey session,
                                                           const std::vector<int64_t>& ids) = 0;
  virtual absl::StatusOr<Page<TrialRow>> ListTrials(SessionKey session, int64_t after_id,
                                                    const std::vector<Condition>& conditions,
                                                    PageLimit limit) = 0;
  // Newest first.
  virtual absl::StatusOr<Page<TrialRow>> ListTrialsBefore(SessionKey session, int64_t before_id,
                                                          const std::vector<Condition>& conditions,
                                                          PageLimit limit) = 0;
  virtual absl::StatusOr<std::vector<TrialRow>> ListOpenTrials(SessionKey session) = 0;

  virtual absl::StatusOr<std::optional<std::string>> FindAttachment(SessionKey session,
                                                                    int64_t trial_id) = 0;
  // In the order of their trials.
  virtual absl::StatusOr<Page<AttachmentRow>> ListAttachments(SessionKey session, int64_t after_id,
                                                              PageLimit limit) = 0;

  virtual absl::StatusOr<Page<EventRow>> ListEvents(SessionKey session, int64_t after_revision,
                                                    PageLimit limit) = 0;
  // The last `count` events that have a request hash, newest first.
  virtual absl::StatusOr<std::vector<RequestRow>> ListRequests(SessionKey session,
                                                               int64_t count) = 0;

  // In the order of their places.
  virtual absl::StatusOr<std::vector<MilestoneRow>> ListMilestones(SessionKey session) = 0;

  virtual absl::StatusOr<std::optional<std::string>> FindSnapshot(SessionKey session) = 0;
};

// What a session in memory needs of a store.
class StoreWriter : public virtual StoreReader {
 public:
  // Queues a change behind all earlier ones, and returns at once.
  virtual WriteId Write(Change change) = 0;

  // Returns once that write is on disk, or with an error once it is lost. All before it are then
  // one or the other too. Concurrent callers share a commit.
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

// Safe for concurrent use.
class Store : public StoreWriter {
 public:
  // Why writes fail at present.
  virtual absl::Status health() const = 0;

  // Finds out whether a store that has failed takes writes again. Call it about once a second.
  virtual void Recheck() {}

  // Whether that write has failed. It never waits.
  virtual bool IsLost(WriteId write) const = 0;

  // How long the commit in progress has taken. Zero if there is none.
  virtual std::chrono::nanoseconds CommitAge() const { return {}; }

  // By the clock that all servers of this store go by.
  virtual std::chrono::system_clock::time_point Now() const {
    return std::chrono::system_clock::now();
  }

  // Null if no other server can use the store. It must not outlive the store.
  virtual std::unique_ptr<SessionTransaction> NewSessionTransaction(const SessionName& /*name*/) {
    return nullptr;
  }

  // A reader, for one thread, to which the store stays as it is now. It must not outlive the store.
  virtual absl::StatusOr<std::unique_ptr<StoreReader>> Freeze() = 0;
};

}  // namespace natgrad::server

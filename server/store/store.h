// Where sessions are kept. A store orders and indexes bytes; it does not know what they mean.
// Every method is safe for concurrent use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace natgrad::server {

// Tells a session from an earlier one of the same id.
using SessionKey = int64_t;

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

struct EventRow {
  int64_t revision = 0;
  std::optional<int64_t> request_hash;
  std::string body;
};

struct RequestRow {
  int64_t revision = 0;
  int64_t request_hash = 0;
};

// What one call did to one session. It is stored whole or not at all.
struct Change {
  struct Creation {
    std::string id;
    std::string definition;
  };

  SessionKey session = 0;
  std::optional<Creation> creation;
  std::optional<StatusRow> status;
  std::vector<TrialRow> trials;  // Each replaces the row of its id.
  std::optional<EventRow> event;
  std::optional<std::string> snapshot;  // Replaces the last one.
  bool deletion = false;                // Of the whole session; the rest is ignored.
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

// A place in the order of writes. Zero is before all of them.
using WriteId = uint64_t;

class Store {
 public:
  virtual ~Store() = default;

  // Queues a change behind all earlier ones, and returns at once.
  virtual WriteId Write(Change change) = 0;

  // Returns once that write and all before it are on disk. Concurrent callers share a commit.
  virtual absl::Status Await(WriteId write) = 0;

  // Why writes are refused. After one failed commit, no later write is stored.
  virtual absl::Status health() const = 0;

  // Reads see only what is on disk, and hold up no write.

  virtual absl::StatusOr<std::optional<SessionRow>> FindSession(const std::string& id) = 0;
  virtual absl::StatusOr<std::optional<StatusRow>> FindStatus(SessionKey session) = 0;
  // Conditions are on the state.
  virtual absl::StatusOr<Page<SessionRow>> ListSessions(const std::string& after_id,
                                                        const std::vector<Condition>& conditions,
                                                        PageLimit limit) = 0;

  virtual absl::StatusOr<std::optional<TrialRow>> FindTrial(SessionKey session, int64_t id) = 0;
  virtual absl::StatusOr<Page<TrialRow>> ListTrials(SessionKey session, int64_t after_id,
                                                    const std::vector<Condition>& conditions,
                                                    PageLimit limit) = 0;
  virtual absl::StatusOr<std::vector<TrialRow>> ListOpenTrials(SessionKey session) = 0;

  virtual absl::StatusOr<Page<EventRow>> ListEvents(SessionKey session, int64_t after_revision,
                                                    PageLimit limit) = 0;
  // The events that have a request hash.
  virtual absl::StatusOr<std::vector<RequestRow>> ListRequests(SessionKey session,
                                                               int64_t after_revision) = 0;

  virtual absl::StatusOr<std::optional<std::string>> FindSnapshot(SessionKey session) = 0;
};

}  // namespace natgrad::server

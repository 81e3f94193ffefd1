#include "server/store/postgres/probe.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <condition_variable>

#include "base/status_macros.h"

namespace natgrad::server {
namespace {

// Neither time was tuned: shorter ones report an outage sooner, at the price of more queries and
// more false alarms.
constexpr std::chrono::milliseconds kProbeInterval(500);
// A probe that gets no answer for this long counts as failed. A database that hangs keeps its
// connections open, so no error would ever come.
constexpr std::chrono::seconds kLongestSilence(3);

}  // namespace

PostgresProbe::PostgresProbe(PostgresDatabase& database)
    : database_(database),
      clock_offset_(std::chrono::system_clock::now().time_since_epoch() -
                    Steady::now().time_since_epoch()) {
  health_ = CheckDatabase();
  watcher_ = std::jthread([this](const std::stop_token& stop) { Watch(stop); });
}

absl::Status PostgresProbe::health() const {
  const std::lock_guard lock(mutex_);
  if (health_.ok() && check_start_ && Steady::now() - *check_start_ > kLongestSilence) {
    return absl::UnavailableError("PostgreSQL does not answer");
  }
  return health_;
}

std::chrono::system_clock::time_point PostgresProbe::Now() const {
  const std::lock_guard lock(mutex_);
  return std::chrono::system_clock::time_point(Steady::now().time_since_epoch() + clock_offset_);
}

absl::Status PostgresProbe::CheckDatabase() {
  if (!connection_ || generation_ != database_.generation || !connection_->Reusable()) {
    connection_.reset();
    generation_ = database_.generation;
    NATGRAD_ASSIGN_OR_RETURN(connection_,
                             PostgresConnection::Open(database_.url, PostgresHost::kWritable));
  }
  if (database_.disk_was_full) NATGRAD_RETURN_IF_ERROR(RequireRoom());
  // This statement changes nothing, but a read-only database refuses it.
  NATGRAD_RETURN_IF_ERROR(connection_->Run("DELETE FROM format WHERE false"));
  NATGRAD_RETURN_IF_ERROR(ReadClock());
  return RequireStandbys();
}

// Tests whether the disk has room by writing 1 MiB and rolling it back. No session has the key 0,
// and the snapshots table is not compressed, so the write really takes that space.
absl::Status PostgresProbe::RequireRoom() {
  NATGRAD_RETURN_IF_ERROR(connection_->Begin());
  NATGRAD_RETURN_IF_ERROR(
      connection_->Run("INSERT INTO snapshots VALUES (0, repeat('x', 1048576)::bytea)"));
  NATGRAD_RETURN_IF_ERROR(connection_->Run("ROLLBACK"));
  NATGRAD_RETURN_IF_ERROR(connection_->Finish());
  database_.disk_was_full = false;
  return absl::OkStatus();
}

// Fails if commits are stuck waiting for a synchronous standby. A database that has lost its
// standby still answers every statement except the COMMIT of a write.
absl::Status PostgresProbe::RequireStandbys() {
  absl::Status standbys;
  const std::array<SqlValue, 1> seconds = {int64_t{kLongestSilence.count()}};
  NATGRAD_RETURN_IF_ERROR(connection_->Query(
      "SELECT 1 FROM pg_stat_get_activity(NULL) WHERE wait_event = 'SyncRep' AND "
      "extract(epoch FROM clock_timestamp() - query_start) > $1",
      seconds, [&standbys](const SqlRow&) {
        standbys = PostgresError("commits are waiting for a synchronous standby");
        return false;
      }));
  return standbys;
}

absl::Status PostgresProbe::ReadClock() {
  const std::chrono::nanoseconds sent = Steady::now().time_since_epoch();
  return connection_->Query(
      "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint", {},
      [&](const SqlRow& row) {
        const std::chrono::nanoseconds there = std::chrono::microseconds(row.Integer(0));
        const std::lock_guard lock(mutex_);
        // The database read its clock at some moment of the round trip, which bounds the offset
        // from both sides. The offset moves only as far as these bounds demand, so a slow answer
        // does not disturb it.
        clock_offset_ =
            std::clamp(clock_offset_, there - Steady::now().time_since_epoch(), there - sent);
        return false;
      });
}

void PostgresProbe::Watch(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, kProbeInterval, [&] { return stop.stop_requested(); })) {
    check_start_ = Steady::now();
    lock.unlock();
    absl::Status answer = CheckDatabase();
    // The other connections may lead to a host that is no longer the primary, where reads succeed
    // and are out of date.
    if (!answer.ok()) ++database_.generation;
    lock.lock();
    check_start_.reset();
    if (health_.ok() && !answer.ok()) spdlog::error("{}", std::string(answer.message()));
    if (!health_.ok() && answer.ok()) spdlog::info("PostgreSQL takes writes again");
    health_ = std::move(answer);
  }
}

}  // namespace natgrad::server

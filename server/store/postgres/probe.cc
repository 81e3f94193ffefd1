#include "server/store/postgres/probe.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <condition_variable>

#include "base/status_macros.h"

namespace natgrad::server {
namespace {

constexpr std::chrono::milliseconds kProbeInterval(500);
// A database that hangs keeps its connections open, so no error ever comes.
constexpr std::chrono::seconds kLongestSilence(3);

}  // namespace

PostgresProbe::PostgresProbe(const std::string& url)
    : pool_(url, 1),
      clock_offset_(std::chrono::system_clock::now().time_since_epoch() -
                    Steady::now().time_since_epoch()) {
  health_ = Ask();
  watcher_ = std::jthread([this](const std::stop_token& stop) { Watch(stop); });
}

absl::Status PostgresProbe::health() const {
  const std::lock_guard lock(mutex_);
  if (health_.ok() && asking_since_ && Steady::now() - *asking_since_ > kLongestSilence) {
    return absl::UnavailableError("PostgreSQL does not answer");
  }
  return health_;
}

std::chrono::system_clock::time_point PostgresProbe::Now() const {
  const std::lock_guard lock(mutex_);
  return std::chrono::system_clock::time_point(Steady::now().time_since_epoch() + clock_offset_);
}

absl::Status PostgresProbe::Ask() {
  NATGRAD_ASSIGN_OR_RETURN(const PostgresPool::Loan connection, pool_.Borrow());
  const std::chrono::nanoseconds sent = Steady::now().time_since_epoch();
  // It changes nothing, and a standby refuses it.
  NATGRAD_RETURN_IF_ERROR(connection->Run("DELETE FROM format WHERE false"));
  return connection->Query(
      "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint", {},
      [&](const SqlRow& row) {
        const std::chrono::nanoseconds there = std::chrono::microseconds(row.Integer(0));
        const std::lock_guard lock(mutex_);
        // The clock was read at some moment of the round trip, so a slow answer moves nothing.
        clock_offset_ =
            std::clamp(clock_offset_, there - Steady::now().time_since_epoch(), there - sent);
        return false;
      });
}

void PostgresProbe::Watch(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, kProbeInterval, [&] { return stop.stop_requested(); })) {
    asking_since_ = Steady::now();
    lock.unlock();
    absl::Status answer = Ask();
    lock.lock();
    asking_since_.reset();
    if (health_.ok() && !answer.ok()) spdlog::error("{}", std::string(answer.message()));
    if (!health_.ok() && answer.ok()) spdlog::info("PostgreSQL answers again");
    health_ = std::move(answer);
  }
}

}  // namespace natgrad::server

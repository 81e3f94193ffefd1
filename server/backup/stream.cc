#include "server/backup/stream.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/backup/format.h"

namespace natgrad::backup {

// Holds a backup's reader, and counts the backup as running until it is destroyed.
struct Streams::RunningBackup {
  RunningBackup(Streams& owner, decltype(running_)::iterator taken)
      : streams(owner), entry(taken) {}
  RunningBackup(const RunningBackup&) = delete;
  RunningBackup& operator=(const RunningBackup&) = delete;
  ~RunningBackup() {
    reader.reset();
    const std::lock_guard lock(streams.mutex_);
    streams.running_.erase(entry);
  }

  Streams& streams;
  const decltype(running_)::iterator entry;
  std::unique_ptr<server::StoreReader> reader;
};

absl::StatusOr<Streams::Stream> Streams::Open(const std::optional<std::string>& project) {
  std::unique_lock lock(mutex_);
  if (running_.size() == kMaxConcurrentBackups) {
    return absl::ResourceExhaustedError(absl::StrCat("the server is at its limit of ",
                                                     kMaxConcurrentBackups, " backups at a time"));
  }
  if (project && running_.contains(project)) {
    return absl::ResourceExhaustedError("another backup of this project is in progress");
  }
  const auto running = std::make_shared<RunningBackup>(*this, running_.insert(project));
  lock.unlock();
  NATGRAD_ASSIGN_OR_RETURN(running->reader, store_.Freeze());
  return [this, running, project](const ByteSink& send) {
    return Encode([&](const PartSink& sink) { return ReadParts(*running->reader, project, sink); },
                  [&](std::string_view bytes) { return SendPieces(bytes, send); });
  };
}

void Streams::End() {
  const std::lock_guard lock(mutex_);
  ending_ = true;
}

absl::Status Streams::SendPieces(std::string_view bytes, const ByteSink& send) {
  for (size_t start = 0; start < bytes.size(); start += kMaxPieceBytes) {
    if (const std::lock_guard lock(mutex_); ending_) {
      return absl::UnavailableError("the server is shutting down");
    }
    NATGRAD_RETURN_IF_ERROR(send(bytes.substr(start, kMaxPieceBytes)));
  }
  return absl::OkStatus();
}

}  // namespace natgrad::backup

#include "server/backup/stream.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/backup/format.h"

namespace natgrad::backup {

struct Streams::Place {
  Place(Streams& owner, decltype(running_)::iterator taken) : streams(owner), entry(taken) {}
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;
  ~Place() {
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
  if (running_.size() == kMostAtOnce) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server is at its limit of ", kMostAtOnce, " backups at a time"));
  }
  if (project && running_.contains(project)) {
    return absl::ResourceExhaustedError("another backup of this project is in progress");
  }
  const auto place = std::make_shared<Place>(*this, running_.insert(project));
  lock.unlock();
  NATGRAD_ASSIGN_OR_RETURN(place->reader, store_.Freeze());
  return [this, place, project](const ByteSink& send) {
    return Encode([&](const PartSink& sink) { return ReadParts(*place->reader, project, sink); },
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

#include "server/export/exports.h"

#include <chrono>
#include <memory>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/retry_hint.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// Most exports are small and end within this time. Not tuned.
constexpr std::chrono::milliseconds kPauseAtExportLimit(100);

absl::Status TooManyExports(const char* owner, size_t limit) {
  return WithRetryHint(absl::ResourceExhaustedError(absl::StrCat(
                           "the ", owner, " is at its limit of ", limit, " exports at a time")),
                       kPauseAtExportLimit);
}

}  // namespace

// All that one export holds, which its destructor gives back.
struct Exports::InProgress {
  InProgress(Exports& owner, std::multiset<std::string>::iterator taken)
      : exports(owner), entry(taken) {}
  InProgress(const InProgress&) = delete;
  InProgress& operator=(const InProgress&) = delete;
  ~InProgress() {
    file.reset();
    frozen_store.reset();
    const std::lock_guard lock(exports.mutex_);
    exports.projects_in_progress_.erase(entry);
  }

  Exports& exports;
  const std::multiset<std::string>::iterator entry;
  std::unique_ptr<StoreReader> frozen_store;
  std::optional<TrialFile> file;
};

absl::StatusOr<Exports::Stream> Exports::Open(const std::string& project,
                                              const v1::ExportTrialsRequest& request,
                                              const std::vector<int64_t>& front_ids) {
  NATGRAD_RETURN_IF_ERROR(CheckName("session_id", request.session_id()));
  std::unique_lock lock(mutex_);
  if (projects_in_progress_.count(project) >= kMaxInProject) {
    return TooManyExports("project", kMaxInProject);
  }
  if (projects_in_progress_.size() >= kMaxOnServer) return TooManyExports("server", kMaxOnServer);
  const auto held = std::make_shared<InProgress>(*this, projects_in_progress_.insert(project));
  lock.unlock();

  NATGRAD_ASSIGN_OR_RETURN(held->frozen_store,
                           store_.FreezeTrials({project, request.session_id()}));
  NATGRAD_ASSIGN_OR_RETURN(held->file,
                           TrialFile::Open(*held->frozen_store, project, request, front_ids));
  return [this, held](const TrialFile::Send& send) {
    return held->file->Write([&](const v1::ExportTrialsResponse& message) {
      return ending_ ? absl::UnavailableError("the server is shutting down") : send(message);
    });
  };
}

}  // namespace natgrad::server

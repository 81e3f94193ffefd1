#include "client/worker/outbox.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/function/fingerprint.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxUnsentBytes = 256 << 20;

std::string UnsentText(const UnsentResult& unsent) {
  std::string json;
  (void)google::protobuf::util::MessageToJsonString(unsent, &json);
  return json;
}

bool HasPointOf(const v1::Trial& trial, const UnsentResult& unsent) {
  return std::all_of(trial.params().begin(), trial.params().end(), [&](const auto& parameter) {
    const auto kept = unsent.params().find(parameter.first);
    return kept != unsent.params().end() &&
           google::protobuf::util::MessageDifferencer::Equals(kept->second, parameter.second);
  });
}

absl::Status ImportUnsent(const client::Session& session, const UnsentResult& unsent) {
  v1::ImportedTrial imported;
  *imported.mutable_params() = unsent.params();
  v1::Result& result = *imported.mutable_result();
  result = unsent.result();
  result.clear_trial_id();
  result.clear_attempt();
  result.clear_ticket();
  // Two workers may find the same file, and a noisy session would take it for two draws.
  imported.set_origin(
      absl::StrCat("unsent-", unsent.result().trial_id(), "-", unsent.result().ticket()));
  return session.ImportTrials({imported}).status();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> Outbox::Deliver() const {
  std::error_code ignored;
  const std::set<fs::path> files(fs::directory_iterator(folder_, ignored), {});
  std::vector<std::string> left;
  int delivered = 0;
  for (const fs::path& file : files) {
    if (file.extension() != ".json") continue;
    absl::Status status = DeliverFile(file);
    if (absl::IsCancelled(status)) return status;
    if (status.ok()) ++delivered;
    const std::string why = absl::StrCat(file.string(), " is not reported: ", status.message());
    if (absl::IsAlreadyExists(status)) notify_(why);
    if (status.ok() || absl::IsAlreadyExists(status)) {
      fs::remove(file, ignored);
    } else if (fs::exists(file, ignored)) {  // Or another worker has just reported it.
      left.push_back(why);
    }
  }
  if (delivered > 0)
    notify_(absl::StrCat("results reported from ", folder_.string(), ": ", delivered));
  return left;
}

absl::Status Outbox::DeliverFile(const fs::path& file) const {
  NATGRAD_ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMaxUnsentBytes));
  UnsentResult unsent;
  if (!google::protobuf::util::JsonStringToMessage(text, &unsent).ok()) {
    return absl::DataLossError("it is damaged");
  }
  const bool names_session = !unsent.session_uid().empty();
  if (names_session && unsent.session_uid() != session_.uid()) {
    return absl::FailedPreconditionError("it belongs to another session of this name");
  }
  NATGRAD_ASSIGN_OR_RETURN(const v1::Session state, session_.Get());
  if (unsent.has_function() && state.has_function() &&
      !ChangedParts(DigestsOf(unsent.function()), DigestsOf(state.function())).empty()) {
    return absl::FailedPreconditionError("it comes from another version of the simulator");
  }
  const absl::StatusOr<v1::Trial> trial = session_.GetTrial(unsent.result().trial_id());
  absl::Status status = trial.status();
  if (trial.ok()) {
    status = HasPointOf(*trial, unsent)
                 ? session_.Tell({unsent.result()}).status()
                 : absl::NotFoundError("the session's trial of that number has another point");
  }
  return absl::IsNotFound(status) && names_session ? ImportUnsent(session_, unsent) : status;
}

void Outbox::Add(const v1::Trial& trial, const v1::Result& result, const v1::Function& function) {
  const std::lock_guard lock(mutex_);
  UnsentResult& content = pending_[{trial.id(), trial.ticket()}].content;
  *content.mutable_params() = trial.params();
  *content.mutable_result() = result;
  content.set_session_uid(session_.uid());
  *content.mutable_function() = function;
}

void Outbox::Remove(const v1::Result& result) {
  const std::lock_guard lock(mutex_);
  const auto removed = pending_.extract({result.trial_id(), result.ticket()});
  std::error_code ignored;
  if (removed && !removed.mapped().file.empty()) fs::remove(removed.mapped().file, ignored);
}

absl::Status Outbox::Import(const v1::Result& result) {
  std::unique_lock lock(mutex_);
  const auto found = pending_.find({result.trial_id(), result.ticket()});
  if (found == pending_.end()) return absl::OkStatus();
  const UnsentResult unsent = found->second.content;
  lock.unlock();
  NATGRAD_RETURN_IF_ERROR(ImportUnsent(session_, unsent));
  Remove(result);
  return absl::OkStatus();
}

void Outbox::SaveWaiting() {
  const std::lock_guard lock(mutex_);
  for (auto& [key, pending] : pending_) {
    // Close() reports a disk that still fails.
    if (std::exchange(pending.waiting, true)) Save(pending).IgnoreError();
  }
}

void Outbox::Close() {
  const std::lock_guard lock(mutex_);
  int saved = 0;
  for (auto& [key, pending] : pending_) {
    const absl::Status status = Save(pending);
    if (status.ok()) {
      ++saved;
    } else {
      notify_(absl::StrCat(status.message(), "; the result is ", UnsentText(pending.content)));
    }
  }
  if (saved == 0) return;
  notify_(absl::StrCat("results kept in ", folder_.string(), ": ", saved,
                       "; a worker of the same session that starts in this folder reports them"));
}

absl::Status Outbox::Save(Pending& pending) const {
  if (!pending.file.empty()) return absl::OkStatus();
  // Workers may share the folder, and two of them may have run one trial.
  const fs::path file = folder_ / absl::StrCat("trial-", pending.content.result().trial_id(), "-",
                                               absl::Hex(std::random_device()()), ".json");
  NATGRAD_RETURN_IF_ERROR(WriteDurably(file, UnsentText(pending.content) + "\n"));
  pending.file = file;
  return absl::OkStatus();
}

}  // namespace natgrad::worker

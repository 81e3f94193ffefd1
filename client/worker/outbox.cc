#include "client/worker/outbox.h"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/files.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxLetterBytes = 256 << 20;

std::string LetterText(const google::protobuf::Message& message) {
  std::string json;
  (void)google::protobuf::util::MessageToJsonString(message, &json);
  return json;
}

}  // namespace

absl::Status Outbox::Deliver(const client::Session& session) const {
  std::error_code ignored;
  const std::set<fs::path> files(fs::directory_iterator(folder_, ignored), {});
  int delivered = 0;
  for (const fs::path& file : files) {
    if (file.extension() != ".json") continue;
    const absl::Status status = DeliverFile(session, file);
    if (absl::IsCancelled(status)) return status;
    if (status.ok()) ++delivered;
    if (status.ok() || absl::IsAlreadyExists(status)) fs::remove(file, ignored);
    if (!status.ok()) say_(absl::StrCat(file.string(), " is not reported: ", status.message()));
  }
  if (delivered > 0)
    say_(absl::StrCat("results reported from ", folder_.string(), ": ", delivered));
  return absl::OkStatus();
}

absl::Status Outbox::DeliverFile(const client::Session& session, const fs::path& file) const {
  NATGRAD_ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMaxLetterBytes));
  v1::ImportedTrial content;
  if (!google::protobuf::util::JsonStringToMessage(text, &content).ok()) {
    return absl::DataLossError("it is damaged");
  }
  NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial, session.GetTrial(content.result().trial_id()));
  const auto same = [&](const auto& parameter) {
    const auto kept = content.params().find(parameter.first);
    return kept != content.params().end() &&
           google::protobuf::util::MessageDifferencer::Equals(kept->second, parameter.second);
  };
  if (!std::all_of(trial.params().begin(), trial.params().end(), same)) {
    return absl::FailedPreconditionError("the session's trial of that number has another point");
  }
  return session.Tell({content.result()}).status();
}

void Outbox::Add(const v1::Trial& trial, const v1::Result& result) {
  if (result.has_interruption()) return;
  const std::lock_guard lock(mutex_);
  v1::ImportedTrial& content = letters_[trial.id()].content;
  *content.mutable_params() = trial.params();
  *content.mutable_result() = result;
}

void Outbox::Remove(int64_t trial_id) {
  const std::lock_guard lock(mutex_);
  const auto letter = letters_.extract(trial_id);
  std::error_code ignored;
  if (letter && !letter.mapped().file.empty()) fs::remove(letter.mapped().file, ignored);
}

void Outbox::SaveWaiting() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, letter] : letters_) {
    // Close() reports a disk that still fails.
    if (std::exchange(letter.waiting, true)) Save(letter).IgnoreError();
  }
}

void Outbox::Close() {
  const std::lock_guard lock(mutex_);
  int saved = 0;
  for (auto& [id, letter] : letters_) {
    const absl::Status status = Save(letter);
    if (status.ok()) {
      ++saved;
    } else {
      say_(absl::StrCat(status.message(), "; the result is ", LetterText(letter.content)));
    }
  }
  if (saved == 0) return;
  say_(absl::StrCat("results kept in ", folder_.string(), ": ", saved,
                    "; the next worker that starts in this folder reports them"));
}

absl::Status Outbox::Save(Letter& letter) const {
  if (!letter.file.empty()) return absl::OkStatus();
  // Workers may share the folder, and two of them may have run one trial.
  const fs::path file = folder_ / absl::StrCat("trial-", letter.content.result().trial_id(), "-",
                                               absl::Hex(std::random_device()()), ".json");
  NATGRAD_RETURN_IF_ERROR(WriteDurably(file, LetterText(letter.content) + "\n"));
  letter.file = file;
  return absl::OkStatus();
}

}  // namespace natgrad::worker

#include "client/worker/scheduler/commands/short_command.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/cpp/text.h"
#include "client/worker/process/secrets.h"

namespace natgrad::worker {

absl::StatusOr<std::string> RunShortCommand(const Invocation& invocation, const Event& abort) {
  using End = ProcessResult::End;
  NATGRAD_ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::Create());
  NATGRAD_ASSIGN_OR_RETURN(Process process, Process::Start(invocation, scratch));
  // The empty request starts the clock, by which Finish shortens its wait for a late signal.
  process.Send("");
  process.CloseInput();
  ProcessResult run = process.Finish(process.Follow(kSchedulerCommandTimeout, &abort));
  if (run.end == End::kStopped) return absl::CancelledError("interrupted");
  const auto failure = [&](const std::string& what) {
    const std::string message = MessageIn(run.errors.text);
    return absl::UnavailableError(
        absl::StrCat(invocation.command.front(), " ", what, message.empty() ? "" : ": ", message));
  };
  if (run.end == End::kTimedOut) return failure("did not answer");
  if (run.end == End::kSignalled || run.group_signal != 0) return failure("was killed");
  if (run.code != 0) return failure(absl::StrCat("exited with ", run.code));
  if (run.output.cut) return failure("printed more than 8 MiB");
  return std::move(run.output.text);
}

std::string MessageIn(const std::string& printed) {
  constexpr size_t kMaxMessageBytes = 1500;
  const std::string text = WithoutSecrets(absl::StripAsciiWhitespace(printed));
  return client::ValidUtf8(text.substr(text.size() - std::min(text.size(), kMaxMessageBytes)));
}

}  // namespace natgrad::worker

// The view of `natgrad watch` for a file or a pipe: a line for each change.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/text/json_output.h"
#include "cli/text/limit_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "cli/watch/watch_view.h"

namespace natgrad::cli {
namespace {

// How many running trials a line names. More would not be read.
constexpr size_t kRunningTrialsInLine = 3;

// Such as "; trial 7 at step 30 of 100".
std::string RunningStepsText(const std::vector<RunningTrial>& running,
                             const v1::CurveSummary& summary) {
  std::string text;
  for (size_t i = 0; i < std::min(running.size(), kRunningTrialsInLine); ++i) {
    absl::StrAppend(&text, i == 0 ? "; trial " : ", trial ", running[i].id, " at ",
                    StepText(running[i].last.step(), summary));
  }
  return running.size() > kRunningTrialsInLine ? text + ", ..." : text;
}

std::string UpdateJson(const v1::Session& session, const std::vector<RunningTrial>& running,
                       const std::deque<FailedTrial>& failures) {
  client::JsonWriter json;
  WriteSessionMembers(session, json.StartObject());
  WriteRunningTrials(running, json);
  json.Key("failures").StartArray();
  for (const FailedTrial& failure : failures) {
    json.StartObject().Key("id").Integer(failure.trial_id);
    json.Key("worker").String(failure.worker).Key("reason").String(failure.reason).EndObject();
  }
  return json.EndArray().EndObject().Text();
}

class WatchLog final : public WatchView {
 public:
  explicit WatchLog(bool json) : json_(json) {}

  absl::StatusOr<v1::Overview> Read(const client::Session& session) override {
    v1::Overview overview;
    NATGRAD_ASSIGN_OR_RETURN(*overview.mutable_session(), session.Get());
    return overview;
  }

  void Show(const v1::Overview& overview, const std::vector<RunningTrial>& running,
            const std::deque<FailedTrial>& failures, const std::string& outage) override {
    if (std::exchange(in_outage_, !outage.empty()) == outage.empty()) {
      Note(outage.empty() ? "the server is back" : outage);
    }
    const v1::Session& session = overview.session();
    const v1::Progress& progress = session.progress();
    const std::string steps = RunningStepsText(running, progress.curves());
    const bool has_changed = std::exchange(revision_, progress.revision()) != progress.revision();
    const bool has_advanced = std::exchange(steps_, steps) != steps && !steps.empty();
    if (!has_changed && !has_advanced && failures.empty()) return;
    if (json_) return PrintRecord(UpdateJson(session, running, failures));
    for (const FailedTrial& failure : failures) {
      PrintRecord(Printable(absl::StrCat("trial ", failure.trial_id, " failed: ", failure.reason)));
    }
    const std::string savings = SavingsText(progress.curves());
    PrintRecord(absl::StrCat(ProgressText(progress, session.budget(), SeeksFront(session)),
                             savings.empty() ? "" : "; saved ", savings, steps));
    if (progress.state() != v1::SESSION_STATE_STOPPED) return;
    if (!session.limits().empty()) PrintLimits(session);
    PrintRecord(StateSentence(session));
  }

 private:
  const bool json_;
  bool in_outage_ = false;
  int64_t revision_ = -1;
  std::string steps_;
};

}  // namespace

std::unique_ptr<WatchView> NewWatchLog(bool json) { return std::make_unique<WatchLog>(json); }

}  // namespace natgrad::cli

// The view of `natgrad watch` for a file or a pipe: a line for each change.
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

std::string UpdateJson(const v1::Session& session, const std::deque<FailedTrial>& failures) {
  client::JsonWriter json;
  WriteSessionMembers(session, json.StartObject());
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

  void Show(const v1::Overview& overview, const std::deque<FailedTrial>& failures,
            const std::string& outage) override {
    if (std::exchange(in_outage_, !outage.empty()) == outage.empty()) {
      Note(outage.empty() ? "the server is back" : outage);
    }
    const v1::Session& session = overview.session();
    const v1::Progress& progress = session.progress();
    if (std::exchange(revision_, progress.revision()) == progress.revision() && failures.empty()) {
      return;
    }
    if (json_) return PrintRecord(UpdateJson(session, failures));
    for (const FailedTrial& failure : failures) {
      PrintRecord(Printable(absl::StrCat("trial ", failure.trial_id, " failed: ", failure.reason)));
    }
    PrintRecord(ProgressText(progress, session.budget(), SeeksFront(session)));
    if (progress.state() != v1::SESSION_STATE_STOPPED) return;
    if (!session.limits().empty()) PrintLimits(session);
    PrintRecord(StateSentence(session));
  }

 private:
  const bool json_;
  bool in_outage_ = false;
  int64_t revision_ = -1;
};

}  // namespace

std::unique_ptr<WatchView> NewWatchLog(bool json) { return std::make_unique<WatchLog>(json); }

}  // namespace natgrad::cli

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "cli/text/limit_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "cli/text/trial_formats.h"
#include "cli/watch/watch_view.h"
#include "client/cpp/text.h"

namespace natgrad::cli {
namespace {

void AppendFailureJson(std::string* out, const Failure& failure) {
  absl::StrAppend(out, R"({"id":)", failure.trial_id, R"(,"worker":)",
                  client::JsonString(failure.worker), R"(,"reason":)",
                  client::JsonString(failure.reason), "}");
}

class WatchLog final : public WatchView {
 public:
  explicit WatchLog(bool json) : json_(json) {}

  absl::StatusOr<v1::Overview> Read(const client::Session& session) override {
    v1::Overview overview;
    NATGRAD_ASSIGN_OR_RETURN(*overview.mutable_session(), session.Get());
    return overview;
  }

  void Show(const v1::Overview& overview, const std::deque<Failure>& failures,
            const std::string& outage) override {
    if (std::exchange(in_outage_, !outage.empty()) == outage.empty()) {
      Note(outage.empty() ? "the server is back" : outage);
    }
    const v1::Session& session = overview.session();
    const v1::Progress& progress = session.progress();
    if (std::exchange(revision_, progress.revision()) == progress.revision() && failures.empty()) {
      return;
    }
    if (json_) {
      const std::string list = absl::StrJoin(failures, ",", AppendFailureJson);
      return PrintRecord(JsonSession(session, R"("failures":[)" + list + "]"));
    }
    for (const Failure& failure : failures) {
      PrintRecord(Printable(absl::StrCat("trial ", failure.trial_id, " failed: ", failure.reason)));
    }
    PrintRecord(ProgressText(progress, session.budget()));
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

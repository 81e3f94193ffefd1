// The view of `natgrad watch` for a terminal: a panel that is redrawn in place.
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "cli/text/findings/front_text.h"
#include "cli/text/limit_text.h"
#include "cli/text/session_text.h"
#include "cli/text/terminal.h"
#include "cli/watch/curve.h"
#include "cli/watch/watch_view.h"

namespace natgrad::cli {
namespace {

using Lines = std::vector<std::string>;

// These sizes are choices of layout, for a terminal of 80 x 24.
constexpr size_t kWorkersShown = 3;
constexpr size_t kRunningTrialsShown = 4;
constexpr size_t kFailuresShown = 3;
constexpr size_t kLimitsShown = 4;
constexpr int kBarColumns = 12;

int64_t ResultCount(const v1::Session& session) {
  return session.progress().completed() + session.progress().failed();
}

std::string ProgressBar(const v1::Session& session) {
  if (!session.budget().has_max_evaluations()) return "";
  const int64_t done = kBarColumns * session.progress().evaluations() /
                       std::max<int64_t>(session.budget().max_evaluations(), 1);
  std::string bar;
  for (int i = 0; i < kBarColumns; ++i) bar += i < done ? "█" : "░";
  return bar + " ";
}

// Appends a title and at most `limit` rows. If there are more, the last line counts those that are
// hidden, plus the `omitted` rows that the server has already left out.
void AddSection(const std::string& title, Rows rows, size_t limit, Lines& lines,
                size_t omitted = 0) {
  if (rows.empty()) return;
  const size_t hidden = rows.size() > limit ? rows.size() - limit + 1 : 0;
  rows.resize(rows.size() - hidden);
  lines.insert(lines.end(), {"", title});
  std::ranges::move(TableLines(rows, "  "), std::back_inserter(lines));
  if (hidden > 0) lines.push_back(absl::StrCat("  (", hidden + omitted, " more)"));
}

// Appends the parameters of the best trial, or else of the nearest.
void AddParameters(const v1::Session& session, size_t limit, Lines& lines) {
  const bool feasible = session.has_best_trial();
  if (!feasible && !session.has_nearest_trial()) return;
  const v1::Trial& trial = feasible ? session.best_trial() : session.nearest_trial();
  Rows rows;
  for (const v1::Parameter& parameter : session.spec().parameters()) {
    // Inactive parameters would only take rows from the others.
    if (!trial.params().contains(parameter.name())) continue;
    rows.push_back({parameter.name(), ShortText(trial.params().at(parameter.name()))});
  }
  AddSection(feasible ? absl::StrCat("best parameters (trial ", trial.id(), ")")
                      : absl::StrCat("nearest parameters (trial ", trial.id(), ", infeasible)"),
             std::move(rows), limit, lines);
}

// The workers of the newest trials, the busiest first.
Rows WorkerRows(const v1::Overview& overview) {
  struct Load {
    std::string worker;
    int running = 0;
    int64_t newest = 0;
  };
  // The list of attempts may be older than the progress, and still show ended ones as running.
  const bool any_running = overview.session().progress().running() > 0;
  std::map<std::string, Load> by_name;
  for (const v1::Attempt& attempt : overview.attempts()) {
    Load& load = by_name[attempt.worker()];
    load.worker = attempt.worker().empty() ? "(no name)" : attempt.worker();
    load.running += any_running && attempt.state() == v1::TRIAL_STATE_RUNNING;
    load.newest = attempt.trial_id();
  }
  std::vector<Load> loads;
  loads.reserve(by_name.size());
  for (const auto& [name, load] : by_name) loads.push_back(load);
  std::ranges::stable_sort(loads, std::greater(), &Load::running);
  Rows rows;
  for (const Load& load : loads) {
    rows.push_back({load.worker, load.running > 0 ? absl::StrCat(load.running, " running") : "idle",
                    absl::StrCat("last given trial ", load.newest)});
  }
  return rows;
}

class WatchScreen final : public WatchView {
 public:
  absl::StatusOr<v1::Overview> Read(const client::Session& session) override {
    NATGRAD_ASSIGN_OR_RETURN(v1::Overview overview, session.GetOverview());
    if (SeeksFront(overview.session())) {
      // The panel shows what the front spans, and none of its members.
      NATGRAD_ASSIGN_OR_RETURN(front_, session.GetFrontSpread(1));
      results_of_front_ = ResultCount(overview.session());
    }
    if (lines_drawn_ > 0) return overview;
    // Before the first frame, past failures are fetched. Later ones come from the stream.
    const auto& attempts = overview.attempts();
    for (auto attempt = attempts.rbegin();
         attempt != attempts.rend() && failures_.size() < kFailuresShown; ++attempt) {
      if (!IsFailure(attempt->state())) continue;
      NATGRAD_ASSIGN_OR_RETURN(const v1::Trial trial, session.GetTrial(attempt->trial_id()));
      failures_.push_back(FailedTrial::Of(trial));
    }
    return overview;
  }

  void Show(const v1::Overview& overview, const std::vector<RunningTrial>& running,
            const std::deque<FailedTrial>& failures, const std::string& outage) override {
    for (const FailedTrial& failure : failures) {
      std::erase_if(failures_,
                    [&](const FailedTrial& old) { return old.trial_id == failure.trial_id; });
      failures_.push_front(failure);
      if (failures_.size() > kFailuresShown) failures_.pop_back();
    }
    const TerminalSize size = SizeOfTerminal(STDOUT_FILENO);
    Lines lines = Compose(overview, running, outage, size);
    // The cursor takes the last row, and cannot return to what has scrolled away.
    if (lines.size() >= size.rows) lines.resize(std::max<size_t>(size.rows - 1, 1));
    std::string frame;
    for (const std::string& line : lines) frame += "\r\x1b[K" + CutToWidth(line, size) + "\n";
    if (frame == frame_) return;
    // Wrapping is turned off in case a line has double-width characters. The same write turns it on
    // again, so a signal cannot leave the terminal in that mode.
    const std::string up = lines_drawn_ > 0 ? absl::StrCat("\x1b[", lines_drawn_, "A") : "";
    std::cout << absl::StrCat(up, "\x1b[?7l", frame, "\x1b[J\x1b[?7h");
    frame_ = frame;
    lines_drawn_ = lines.size();
  }

 private:
  Lines Compose(const v1::Overview& overview, const std::vector<RunningTrial>& running,
                const std::string& outage, const TerminalSize& size) const {
    const v1::Session& session = overview.session();
    Lines lines = {outage.empty() ? StateSentence(session) : Printable(outage),
                   Printable(GoalText(session) + "; " + session.chosen_algorithm()),
                   ProgressBar(session) +
                       ProgressText(session.progress(), session.budget(), SeeksFront(session))};
    const v1::CurveSummary& summary = session.progress().curves();
    if (const std::string savings = SavingsText(summary); !savings.empty()) {
      lines.push_back("stopping early has saved " + savings);
    }
    std::ranges::move(SeeksFront(session) ? CurveLines(front_, results_of_front_, size.columns)
                                          : CurveLines(overview, size.columns),
                      std::back_inserter(lines));

    Rows failures;
    for (const FailedTrial& failure : failures_) {
      failures.push_back({absl::StrCat("trial ", failure.trial_id),
                          absl::StrReplaceAll(failure.reason, {{"\n", " "}})});
    }
    Lines below;
    // To save room, the limits that bind are shown only once the session has stopped.
    const bool has_stopped = session.progress().state() == v1::SESSION_STATE_STOPPED;
    if (session.has_nearest_trial() || (has_stopped && HasLimitsToShow(session))) {
      AddSection(LimitsTitle(session), LimitRows(session), kLimitsShown, below,
                 session.omitted_limits());
    }
    // The running trials name their workers, and there is no room for both lists.
    if (running.empty()) {
      AddSection("workers", WorkerRows(overview), kWorkersShown, below);
    } else {
      AddSection("running trials", RunningTrialRows(running, summary), kRunningTrialsShown, below);
    }
    AddSection("recent failures", failures, kFailuresShown, below);

    // The parameters get the rows that remain, less three for a blank line, a title and the cursor.
    const size_t taken = lines.size() + below.size() + 3;
    const size_t room = std::max(size.rows, taken + 2) - taken;
    if (session.progress().front_size() > 0) {
      AddSection(absl::StrCat("the front after ", results_of_front_, " results"),
                 FrontSpanRows(front_), room, lines);
    } else {
      AddParameters(session, room, lines);
    }
    std::ranges::move(below, std::back_inserter(lines));
    return lines;
  }

  // Newest first.
  std::deque<FailedTrial> failures_;
  // The front as it was last read. Once the server of a run has ended, the progress may be newer.
  v1::Front front_;
  int64_t results_of_front_ = 0;
  std::string frame_;
  size_t lines_drawn_ = 0;
};

}  // namespace

std::unique_ptr<WatchView> NewWatchScreen() { return std::make_unique<WatchScreen>(); }

}  // namespace natgrad::cli

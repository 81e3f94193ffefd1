// Runs a persistent simulator: one process that reads a JSON line for each trial and answers with
// one.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/status_macros.h"
#include "client/worker/input/inputs.h"
#include "client/worker/process/pipes.h"
#include "client/worker/runner.h"

namespace natgrad::worker {
namespace {

// How long a simulator gets to exit by itself once its input is closed.
constexpr absl::Duration kExitTimeout = absl::Seconds(2);

// Picks the answer out of the simulator's other output. The answer is a line with a JSON object
// that has the trial's id, or no id.
class ReplyFinder {
 public:
  explicit ReplyFinder(int64_t trial_id) : trial_id_(trial_id) {}

  // Takes the next piece of standard output, and returns whether the answer is complete.
  bool Consume(absl::string_view piece) {
    while (true) {
      const size_t end = piece.find('\n');
      line_.append(piece.data(), std::min({end, piece.size(), kMaxOutputBytes - line_.size()}));
      if (end == absl::string_view::npos) return false;
      if (IsReply()) return true;
      line_.clear();
      piece.remove_prefix(end + 1);
    }
  }

  const std::string& line() const { return line_; }
  bool has_id() const { return has_id_; }

 private:
  // A garbled object counts, so that its trial fails at once and does not wait for the timeout.
  bool IsReply() {
    if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(line_), "{")) return false;
    const Json json = FindJson(line_).value_or(Json());
    const auto& members = json.struct_value().fields();
    has_id_ = members.contains("id");
    return !has_id_ || NumberOf(members.at("id")).value_or(0) == trial_id_;
  }

  int64_t trial_id_;
  std::string line_;
  bool has_id_ = false;
};

class PersistentRunner : public Runner {
 public:
  explicit PersistentRunner(const Simulator& simulator) : simulator_(simulator) {}

  ~PersistentRunner() override {
    if (!process_) return;
    process_->CloseInput();
    process_->Finish(process_->Follow(kExitTimeout, nullptr));
  }

  absl::StatusOr<Simulation> Run(const v1::Trial& trial, const Event& abort,
                                 Watch& watch) override {
    using End = ProcessResult::End;
    // An exit or a signal between two trials is the fault of neither trial.
    if (process_ && (process_->Follow(absl::ZeroDuration(), nullptr) == End::kExited ||
                     process_->WasSignalled())) {
      process_.reset();
    }
    if (process_) {
      NATGRAD_ASSIGN_OR_RETURN(Simulation simulation,
                               Exchange(trial, simulator_.timeout, abort, watch));
      const ProcessResult& run = simulation.process;
      // A simulator may exit cleanly after some trials. The trial then goes to a new process.
      const bool retired = run.end == End::kExited && run.code == 0 && run.group_signal == 0;
      if (!retired) return simulation;
    }
    NATGRAD_RETURN_IF_ERROR(Start());
    return Exchange(trial, simulator_.startup_timeout + simulator_.timeout, abort, watch);
  }

  // The line that was taken for the answer may have been a log line. Without ids, the true answer
  // would then be credited to the next trial, so the process is replaced.
  void NoteIncompleteAnswer() override {
    if (!answers_with_ids_) process_.reset();
  }

 private:
  absl::Status Start() {
    NATGRAD_ASSIGN_OR_RETURN(ScratchFolder home, ScratchFolder::Create());
    NATGRAD_RETURN_IF_ERROR(CopyFiles(simulator_, home.path()));
    invocation_ = MakeInvocation(simulator_, PlaceholderValues(simulator_, {}));
    NATGRAD_ASSIGN_OR_RETURN(Process process, Process::Start(invocation_, home));
    home_.emplace(std::move(home));
    process_.emplace(std::move(process));
    return absl::OkStatus();
  }

  absl::StatusOr<Simulation> Exchange(const v1::Trial& trial, absl::Duration timeout,
                                      const Event& abort, Watch& watch) {
    NATGRAD_ASSIGN_OR_RETURN(ScratchFolder scratch, ScratchFolder::Create(home_->path()));
    Simulation simulation{std::move(scratch), invocation_};
    const std::filesystem::path& folder = simulation.folder.path();
    NATGRAD_RETURN_IF_ERROR(
        WriteTemplates(simulator_, PlaceholderValues(simulator_, trial), folder));
    simulation.request = RequestLine(simulator_, trial, folder);
    simulation.earlier_files = EarlierFiles(simulator_, folder);

    ReplyFinder finder(trial.id());
    process_->Send(simulation.request);
    watch.Begin({.folder = folder, .earlier_files = &simulation.earlier_files});
    const auto listen = [&](absl::string_view piece) {
      watch.Hear(piece);
      return finder.Consume(piece);
    };
    simulation.process =
        process_->Finish(process_->Follow(timeout, &abort, listen, watch.stop_event()));
    if (simulation.process.end == ProcessResult::End::kAnswered) {
      simulation.reply = finder.line();
      answers_with_ids_ = answers_with_ids_ || finder.has_id();
    } else {
      process_.reset();
    }
    return simulation;
  }

  const Simulator& simulator_;
  Invocation invocation_;
  bool answers_with_ids_ = false;
  // The process's folder. Each trial's folder is inside it, so that both are removed if the worker
  // is killed.
  std::optional<ScratchFolder> home_;
  std::optional<Process> process_;
};

}  // namespace

std::unique_ptr<Runner> MakePersistentRunner(const Simulator& simulator) {
  return std::make_unique<PersistentRunner>(simulator);
}

}  // namespace natgrad::worker

// Slurm, through sbatch, squeue and scancel. It needs no accounting database.
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/worker/scheduler/commands/backend.h"
#include "client/worker/scheduler/folder/batch_script.h"

namespace natgrad::worker {
namespace {

CutOff SlurmInterruption(const char* reason) { return {CutOff::Kind::kInterruption, reason}; }

constexpr char kPreempted[] = "preempted";
constexpr char kNodeFailed[] = "lost with its node";
constexpr char kCancelledOutside[] = "cancelled in Slurm";

// The variables that must not reach Slurm's commands. Some would hide jobs from squeue and scancel,
// keep sbatch from returning, or have a simulator signalled behind its script's back. And if the
// controller is a job itself, its own allocation must not pass for that of the jobs that it
// submits.
std::set<std::string> MisleadingSlurmVariables() {
  static const RE2 always(
      "SQUEUE_.*|SCANCEL_.*|SLURM_TIME_FORMAT|SBATCH_(WAIT|ARRAY_INX|CLUSTERS|SIGNAL)");
  static const RE2 of_allocation("SLURM_.*|SRUN_.*");
  static const RE2 of_cluster("SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT)");
  const bool in_job = std::getenv("SLURM_JOB_ID") != nullptr;
  std::set<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, strcspn(*entry, "="));
    if (RE2::FullMatch(name, always) ||
        (in_job && RE2::FullMatch(name, of_allocation) && !RE2::FullMatch(name, of_cluster))) {
      names.insert(name);
    }
  }
  return names;
}

// Slurm expands % in a log's whole path, unless that has a backslash, which it takes for an escape.
std::string SlurmPatternFor(const std::string& path) {
  if (absl::StrContains(path, '\\')) return absl::StrReplaceAll(path, {{"\\", "\\\\"}});
  return absl::StrReplaceAll(path, {{"%", "%%"}});
}

// The states are those of squeue(1). One that is not known counts as active.
void ReadSlurmState(const std::string& state, ListedJob& job) {
  static const std::set<std::string> queued = {"PENDING",      "REQUEUED",     "REQUEUE_FED",
                                               "REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD"};
  static const std::map<std::string, std::optional<CutOff>> ended = {
      {"COMPLETED", std::nullopt},
      {"FAILED", std::nullopt},
      {"DEADLINE", std::nullopt},
      {"TIMEOUT", TimeLimitCutOff()},
      {"OUT_OF_MEMORY", MemoryCutOff()},
      {"PREEMPTED", SlurmInterruption(kPreempted)},
      {"NODE_FAIL", SlurmInterruption(kNodeFailed)},
      {"BOOT_FAIL", SlurmInterruption(kNodeFailed)},
      {"CANCELLED", SlurmInterruption(kCancelledOutside)}};
  if (queued.contains(state)) job.state = ListedJob::State::kQueued;
  if (!ended.contains(state)) return;
  job.state = ListedJob::State::kEnded;
  job.cut_off = ended.at(state);
}

class SlurmBackend : public Backend {
 public:
  explicit SlurmBackend(const SchedulerSettings& settings) : settings_(settings) {}

  // Of two options of one name the last counts. A requeued job would only find its folder claimed.
  Invocation SubmitCommand(const BatchJob& job, const Values& values) const override {
    std::vector<std::string> words = {"sbatch", "--no-requeue"};
    for (const Template& option : settings_.options) {
      std::ranges::move(option.RenderWords(values), std::back_inserter(words));
    }
    const std::string log = SlurmPatternFor(job.file(job_files::kSchedulerLog));
    words.insert(words.end(), {"--parsable", "--job-name=" + job.name(),
                               "--chdir=" + job.folder().string(), "--open-mode=append",
                               "--output=" + log, "--error=" + log, job.file(job_files::kScript)});
    return SlurmCommand(std::move(words));
  }

  // A site's wrapper may print other lines before "ID" or "ID;CLUSTER".
  std::string IdIn(const std::string& output) const override {
    static const RE2 id_line(R"((?m)^(?:Submitted batch job )?(\d+)(?:;\S+)?\s*$)", RE2::Latin1);
    std::string id;
    RE2::PartialMatch(output, id_line, &id);
    return id;
  }

  // sbatch's exit code is the same for an outage as for a wrong partition, so only its message
  // tells.
  Refusal JudgeRefusal(int /*exit_code*/, const std::string& errors) const override {
    static const RE2 temporary(
        "(?i)unable to contact slurm controller|socket timed out|zero bytes were transmitted|"
        "communication \\w+ failure|connection (refused|reset|timed out)|standby mode|temporarily|"
        "try again|queue full|MaxSubmitJob|GrpSubmitJob",
        RE2::Latin1);
    return RE2::PartialMatch(errors, temporary) ? Refusal::kTemporary : Refusal::kPermanent;
  }

  Invocation PollCommand() const override {
    return SlurmCommand({"squeue", "--noheader", "--all", "--states=all", UserOption(),
                         "--Format=JobID:|,State:|,PreemptTime:|,Reason:|,Name:|"});
  }

  std::vector<ListedJob> ParsePoll(const std::string& output) const override {
    static const RE2 obstacle(
        R"(Partition(Config|\w+Limit)|BadConstraints|JobHeld\w+|DependencyNeverSatisfied|)"
        R"(Invalid(Account|QOS)|\w*Max\w+PerJob\w*|launch failed.*)");
    std::vector<ListedJob> jobs;
    for (const absl::string_view line : absl::StrSplit(output, '\n')) {
      std::vector<std::string> fields = absl::StrSplit(line, '|');
      if (fields.size() < 5) continue;
      for (std::string& field : fields) absl::StripAsciiWhitespace(&field);
      ListedJob job{.id = fields[0], .name = fields[4]};
      ReadSlurmState(fields[1], job);
      // In the grace time of a preemption only the job's steps get a signal, and not its script.
      const bool preempted = !fields[2].empty() && absl::ascii_isdigit(fields[2][0]);
      if (job.state == ListedJob::State::kEnded && preempted) {
        job.cut_off = SlurmInterruption(kPreempted);
      }
      if (job.state == ListedJob::State::kQueued && RE2::FullMatch(fields[3], obstacle)) {
        job.obstacle = fields[3];
      }
      jobs.push_back(std::move(job));
    }
    return jobs;
  }

  bool IsSameJob(const ListedJob& listed, const std::string& name,
                 const std::string& /*id*/) const override {
    return listed.name == name;
  }

  Invocation CancelCommand(const ListedJob& job) const override {
    return SlurmCommand({"scancel", "--name=" + job.name, job.id});
  }

  // Slurm forgets a job MinJobAge after its end, which is five minutes by default.
  std::optional<CutOff> CutOffIn(const std::string& log) const override {
    static const RE2 cancelled(R"(\*\*\* JOB \S+ ON \S+ CANCELLED AT (.*))", RE2::Latin1);
    static const RE2 out_of_memory(R"(Detected \d+ oom.kill event|[Ee]xceeded (job )?memory limit)",
                                   RE2::Latin1);
    if (RE2::PartialMatch(log, out_of_memory)) return MemoryCutOff();
    if (absl::StrContains(log, kPreemptionNote)) return SlurmInterruption(kPreempted);
    std::string rest;
    if (!RE2::PartialMatch(log, cancelled, &rest)) return std::nullopt;
    const auto due_to = [&](const char* cause) { return absl::StrContains(rest, cause); };
    if (due_to("TIME LIMIT")) return TimeLimitCutOff();
    if (due_to("PREEMPTION")) return SlurmInterruption(kPreempted);
    if (due_to("NODE FAILURE")) return SlurmInterruption(kNodeFailed);
    return SlurmInterruption(due_to("REQUEUE") ? "requeued by Slurm" : kCancelledOutside);
  }

 private:
  static std::string UserOption() { return absl::StrCat("--user=", getuid()); }

  static Invocation SlurmCommand(std::vector<std::string> words) {
    return {.command = std::move(words), .unset_variables = MisleadingSlurmVariables()};
  }

  const SchedulerSettings& settings_;
};

}  // namespace

std::unique_ptr<Backend> MakeSlurmBackend(const SchedulerSettings& settings) {
  return std::make_unique<SlurmBackend>(settings);
}

}  // namespace natgrad::worker

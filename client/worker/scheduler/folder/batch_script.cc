#include "client/worker/scheduler/folder/batch_script.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "client/worker/function/parts.h"
#include "client/worker/process/secrets.h"

namespace natgrad::worker {
namespace {

// A controller misses a job after `latency` without a pulse, so it sees at least three before that.
constexpr int kPulsesInLatency = 4;

// The file names are those of job_files.h. `-$$` is the script's process group. If the scheduler
// has given it none of its own, no group has that id, and so no other process can be hit.
constexpr char kBatchScript[] = R"sh(@HEAD@
cd @FOLDER@ || exit 1
# A duplicate, a requeued job and one that was withdrawn all end here.
mkdir claim 2>/dev/null || exit 0
exec </dev/null >>script.log 2>&1

simulator='' timer='' signal=0 expired=0 timed_out=0
# A simulator may catch a signal and exit with 0, so the script notes the signal itself.
note() {
  signal=$2
  true >signalled
  [ -z "$simulator" ] || kill -s "$1" "$simulator" 2>/dev/null
}
trap 'note HUP 1' HUP
trap 'note INT 2' INT
trap 'note QUIT 3' QUIT
trap 'note USR1 10' USR1
trap 'note USR2 12' USR2
trap 'note TERM 15' TERM
trap 'note XCPU 24' XCPU

# Sleeps in a subshell, and leaves no process behind if that is told to end.
nap() {
  trap 'kill $!; exit' TERM
  sleep "$1" &
  wait $!
}
# Counts in short naps, so that the time for which a job is suspended hardly counts.
start_timer() {
  (
    left=$1
    while [ "$left" -gt @PULSE@ ]; do
      nap @PULSE@ || exit
      left=$((left - @PULSE@))
    done
    nap "$left" && kill -s ALRM $$
  ) 2>/dev/null &
  timer=$!
}
expire() {
  [ -n "$simulator" ] || return 0
  if [ "$expired" = 1 ]; then
    kill -s KILL "$simulator"
  else
    expired=1 timed_out=$((signal == 0))
    kill -s TERM -- -$$ 2>/dev/null || kill -s TERM "$simulator"
    start_timer 10
  fi
}
trap expire ALRM

# Copies the simulator's files that were written since the submission, of up to 1 GiB, to the folder
# $1. By the time that the result is read, such an edit may have been undone.
copy_edits() {
  [ -s watched ] || return 0
  xargs -0 sh -c 'find -H "$@" -prune -type f -cnewer watched -size -2097153' sh <watched |
    while IFS= read -r file; do
      mkdir -p "$1${file%/*}" && cat "$file" >edit.part && mv edit.part "$1$file"
    done
} 2>/dev/null

# Shows that the job lives, and ends it if the controller asked for that but could not cancel it.
(
  while kill -0 $$; do
    printf . >>pulse
    nap @PULSE@
    if [ -f ending ] || [ -f unwanted ]; then kill -s TERM $$; fi
  done
) 2>/dev/null &
pulse=$!

(
  copy_edits edits-at-start
@LAUNCH@
) &
simulator=$!
@TIMER@
# A signal ends the wait, but not always the simulator.
while :; do
  wait "$simulator"
  code=$?
  [ "$code" -gt 128 ] && kill -0 "$simulator" 2>/dev/null || break
done
simulator=
mkdir ending 2>/dev/null

# A scheduler signals a job's processes one by one, and the script may be the last.
sleep 0.5 2>/dev/null || sleep 1
trap '' TERM
kill -s TERM -- -$$ 2>/dev/null || kill $pulse $timer 2>/dev/null

copy_edits edits-at-end
@EPILOGUE@
launched=0
[ ! -e launched ] || launched=1
set --
for file in ./stdout ./stderr@RESULT_FILES@; do
  [ ! -f "$file" ] || set -- "$@" "$file"
done
echo "$code $signal $timed_out $launched" >end.part && { wc -c "$@" >>end.part; mv end.part end; }
exit "$code"
)sh";

// In the grace time of a preemption, Slurm signals only the job's steps. It writes nothing to the
// job's log, and may have forgotten the job by the time that a controller asks.
constexpr char kSlurmEpilogue[] = R"sh(
case $(SLURM_TIME_FORMAT=standard squeue -h -j "$SLURM_JOB_ID" -O PreemptTime 2>/dev/null) in
  [0-9]*) echo @NOTE@ >>scheduler.log ;;
esac)sh";

// As for a local program, a word ends at a null character.
std::string Quoted(const std::string& word) {
  return absl::StrCat("'", absl::StrReplaceAll(word.c_str(), {{"'", R"('\'')"}}), "'");
}

std::string WholeSeconds(absl::Duration duration) {
  return absl::StrCat(absl::ToInt64Seconds(absl::Ceil(duration, absl::Seconds(1))));
}

// The comments at the start of the setup go to the top, where a scheduler looks for its directives
// and the system for the interpreter.
std::string ScriptHead(const std::string& setup) {
  std::string head;
  for (absl::string_view line : absl::StrSplit(setup, '\n', absl::SkipWhitespace())) {
    line = absl::StripAsciiWhitespace(line);
    if (!absl::StartsWith(line, "#")) break;
    absl::StrAppend(&head, line, "\n");
  }
  return head.starts_with("#!") ? head : "#!/bin/sh\n" + head;
}

// The commands that become the simulator. The secrets are unset after the setup, which may read the
// profile that exports them.
std::string LaunchCommands(const SchedulerSettings& settings, const Invocation& invocation,
                           const BatchJob& job) {
  std::string text;
  const auto add = [&](const auto&... pieces) { absl::StrAppend(&text, "  ", pieces..., "\n"); };
  for (const std::string& name : invocation.unset_variables) add("unset ", Quoted(name));
  for (const auto& [name, value] : invocation.environment) {
    add("export ", Quoted(absl::StrCat(name, "=", value)));
  }
  if (!settings.setup.empty()) {
    add("cd ", Quoted(settings.job_folder), " 2>/dev/null");
    add(". ", Quoted(job.file(job_files::kSetup)), " || exit");
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, strcspn(*entry, "="));
    if (IsSecretVariable(name) && !invocation.environment.contains(name)) add("unset ", name);
  }
  add("cd ", Quoted(job.file(job_files::kWork)), " || exit");
  const std::string program = Quoted(invocation.command.front());
  add(absl::StrContains(program, '/') ? absl::StrCat("[ -f ", program, " ] && [ -x ", program, " ]")
                                      : absl::StrCat("command -v ", program, " >/dev/null"),
      " ||");
  add(R"(  { printf '%s is missing on %s, or cannot be run\n' )", program,
      R"sh( "$(uname -n)"; exit 127; })sh");
  add("true >../launched");
  absl::StrAppend(&text, "  exec");
  for (const std::string& word : invocation.command) absl::StrAppend(&text, " ", Quoted(word));
  return text + " <../stdin >../stdout 2>../stderr";
}

// The words for the files, other than the streams, from which the result may be read.
std::string ResultFileWords(const Simulator& simulator) {
  std::string words = simulator.driver != nullptr ? " ./work/*" : "";
  for (const std::filesystem::path& file : SearchedLogs(simulator)) {
    absl::StrAppend(&words, " ./work/", Quoted(file));
  }
  return words;
}

std::string Epilogue(const SchedulerSettings& settings) {
  if (settings.type != SchedulerSettings::Type::kSlurm) return "";
  return absl::StrReplaceAll(kSlurmEpilogue, {{"@NOTE@", Quoted(kPreemptionNote)}});
}

// The paths of the simulator's files, each ended by a null character.
std::string WatchedPaths(const Simulator& simulator) {
  const FunctionParts parts = FindFunctionParts(simulator);
  std::string text;
  for (const auto& [name, paths] : parts.files) {
    if (parts.written.contains(name)) continue;
    for (const std::filesystem::path& path : paths) {
      // The script reads them back as lines.
      if (!absl::StrContains(path.string(), '\n')) text += path.lexically_normal().string() + '\0';
    }
  }
  return text;
}

}  // namespace

absl::Status WriteBatchScript(const Simulator& simulator, const Simulation& simulation,
                              const BatchJob& job) {
  const SchedulerSettings& settings = *simulator.scheduler;
  const bool timed = simulator.timeout != absl::InfiniteDuration();
  // All are replaced in one pass, so no user's text is taken for a mark.
  const std::string script = absl::StrReplaceAll(
      kBatchScript, {{"@HEAD@", ScriptHead(settings.setup)},
                     {"@FOLDER@", Quoted(job.folder())},
                     {"@PULSE@", WholeSeconds(settings.latency / kPulsesInLatency)},
                     {"@LAUNCH@", LaunchCommands(settings, simulation.invocation, job)},
                     {"@TIMER@", timed ? "start_timer " + WholeSeconds(simulator.timeout) : ""},
                     {"@EPILOGUE@", Epilogue(settings)},
                     {"@RESULT_FILES@", ResultFileWords(simulator)}});
  if (!settings.setup.empty()) {
    NATGRAD_RETURN_IF_ERROR(WriteFile(job.file(job_files::kSetup), settings.setup + "\n"));
  }
  NATGRAD_RETURN_IF_ERROR(WriteFile(job.file(job_files::kInput), simulation.request));
  NATGRAD_RETURN_IF_ERROR(WriteFile(job.file(job_files::kWatched), WatchedPaths(simulator)));
  NATGRAD_RETURN_IF_ERROR(WriteFile(job.file(job_files::kScript), script));
  chmod(job.file(job_files::kScript).c_str(), S_IRWXU);
  return absl::OkStatus();
}

}  // namespace natgrad::worker

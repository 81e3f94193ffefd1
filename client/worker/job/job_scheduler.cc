// Reads the [scheduler] section of a job file.
#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/field_error.h"
#include "client/worker/input/inputs.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

// Below these, polls would flood the scheduler, and a pulse could be missed between two looks.
constexpr absl::Duration kLeastPollInterval = absl::Milliseconds(10);
constexpr absl::Duration kLeastLatency = absl::Seconds(2);

Template ReadSchedulerWord(const Entry& entry, const Shapes& shapes) {
  const absl::StatusOr<Template> word = Template::Parse(entry.Text(), shapes);
  if (!word.ok()) entry.Fail(ViolationOf(word.status())->cause);
  return word.value_or(Template());
}

std::vector<Template> ReadSlurmOptions(const Entry& options, const Shapes& shapes) {
  static const RE2 own(
      "(?s)--(job-name|chdir|output|error|open-mode|wait|array|wrap|test-only|quiet)(=.*)?|"
      "-[JDoeWaQ].*");
  static const RE2 other_cluster("(?s)--clusters?(=.*)?|-M.*");
  std::vector<Template> words;
  if (!options) return words;
  for (const Entry& item : options.Items()) {
    if (RE2::FullMatch(item.Text(), own)) {
      item.Fail(absl::StrCat(item.Text(),
                             " cannot be used: natgrad submits one plain job for each ",
                             "trial, and sets its name, folder and log itself"));
    } else if (RE2::FullMatch(item.Text(), other_cluster)) {
      item.Fail("would hide the jobs from squeue; export SLURM_CLUSTERS instead");
    }
    words.push_back(ReadSchedulerWord(item, shapes));
  }
  return words;
}

// Without B:, Slurm signals the simulator and not its script. A simulator that answers by printing
// its last iterate would seem to have finished.
void RefuseUnnoticedSignal(const Entry& entry, const std::string& options) {
  static const RE2 unnoticed(R"(--sig\w*[=\s]+['"]?([Rr]:)?\w+(@|['"\s]|$))", RE2::Latin1);
  if (!RE2::PartialMatch(options, unnoticed)) return;
  entry.Fail(
      "--signal needs B:, as in --signal=B:TERM@60, or a simulation that it cuts short could pass "
      "for a finished one");
}

// sbatch takes options from `options`, and from the #SBATCH lines of `setup`.
void CheckSlurmOptions(const Entry& section) {
  static const RE2 directive(R"((?m)^\s*#SBATCH(.*))", RE2::Latin1);
  static const RE2 not_overridden(R"(\s(--(wait|array|clusters?)([=\s]|$)|-[WaM]))", RE2::Latin1);
  std::string options;
  for (const Entry& item : section["options"].Items()) absl::StrAppend(&options, item.Text(), " ");
  RefuseUnnoticedSignal(section["options"], options);
  const Entry setup = section["setup"];
  const std::string text = setup ? setup.Text() : "";
  re2::StringPiece rest(text);
  for (std::string line; RE2::FindAndConsume(&rest, directive, &line);) {
    RefuseUnnoticedSignal(setup, line);
    if (!RE2::PartialMatch(line, not_overridden)) continue;
    setup.Fail(absl::StrCat("#SBATCH", line,
                            " cannot be used: natgrad submits one plain job for each trial"));
  }
}

SchedulerSettings::Command ReadSchedulerCommand(const Entry& entry, const char* example,
                                                const Shapes& shapes,
                                                const std::filesystem::path& job_folder) {
  if (entry.type() != Entry::Type::kList || entry.Items().empty()) {
    entry.Fail(absl::StrCat("must list a program and its arguments, as in ", example));
    return {};
  }
  const std::vector<Entry> words = entry.Items();
  SchedulerSettings::Command command{.program = words.front().Text()};
  if (command.program.empty() || absl::StrContains(command.program, "{{")) {
    words.front().Fail("must be a program's name or path, without placeholders");
  }
  if (absl::StrContains(command.program, '/')) {
    command.program = (job_folder / command.program).lexically_normal();
  }
  for (size_t i = 1; i < words.size(); ++i) {
    command.arguments.push_back(ReadSchedulerWord(words[i], shapes));
  }
  return command;
}

void ReadSchedulerCommands(const Entry& section, Shapes of_trial, SchedulerSettings& settings) {
  if (const Entry options = section["options"]) {
    options.Fail("is only for type = \"slurm\"; put the options into `submit`");
  }
  of_trial.insert({{kScriptPlaceholder, {}}, {kNamePlaceholder, {}}, {kLogPlaceholder, {}}});
  settings.submit = ReadSchedulerCommand(section["submit"], R"(["qsub", "{{scheduler.script}}"])",
                                         of_trial, settings.job_folder);
  settings.poll = ReadSchedulerCommand(section["poll"], R"(["qselect", "-u", "me"])",
                                       {{"job.dir", {}}}, settings.job_folder);
  settings.cancel =
      ReadSchedulerCommand(section["cancel"], R"(["qdel", "{{scheduler.id}}"])",
                           {{"job.dir", {}}, {kIdPlaceholder, {}}}, settings.job_folder);
  const auto has_id = [](const Template& word) { return word.names().contains(kIdPlaceholder); };
  if (std::ranges::none_of(settings.cancel.arguments, has_id)) {
    section["cancel"].Fail("must say which job to cancel, with {{scheduler.id}}");
  }
}

absl::Duration ReadAtLeast(const Entry& entry, absl::Duration least) {
  const absl::Duration duration = entry.Duration();
  if (duration < least) entry.Fail("must be at least " + absl::FormatDuration(least));
  return duration;
}

std::filesystem::path ReadSchedulerFolder(const Entry& entry,
                                          const std::filesystem::path& job_folder) {
  const std::string text = entry ? entry.Text() : kDefaultSchedulerFolder;
  if (text.empty() || absl::StrContains(text, '\0')) entry.Fail("must be the path of a folder");
  if (text.starts_with('~') || text.starts_with('$')) {
    entry.Fail("must be written out, as neither ~ nor a variable is expanded");
  }
  const std::filesystem::path folder = (job_folder / text).lexically_normal();
  return folder.has_filename() ? folder : folder.parent_path();
}

// Each job would get a copy of all jobs, its own included.
void RefuseFolderInInput(const Entry& section, const std::filesystem::path& folder,
                         const Simulator& simulator) {
  std::error_code ignored;
  const std::filesystem::path any_job = std::filesystem::weakly_canonical(folder / "any", ignored);
  for (const Input& input : simulator.inputs) {
    const std::filesystem::path source = std::filesystem::canonical(input.source, ignored);
    if (!StaysInside(any_job.lexically_relative(source))) continue;
    section.Fail(absl::StrCat("`folder` must lie outside ", input.name.string(),
                              ", which simulator.files copies for each trial"));
  }
}

// The job's script is a shell's, and starts one process.
void RequireSchedulable(const Entry& section, const Simulator& simulator) {
  static const RE2 shell_name(R"([A-Za-z_]\w*)");
  if (simulator.persistent) {
    section["persistent"].Fail(
        "cannot be used with [scheduler], which starts a job for each trial");
  }
  for (const Entry& variable : section["environment"].Members()) {
    if (RE2::FullMatch(variable.key(), shell_name)) continue;
    variable.Fail("cannot be set by a scheduler's script: use letters, digits and _");
  }
}

}  // namespace

std::optional<SchedulerSettings> ReadScheduler(const Entry& root, const Simulator& simulator) {
  using Type = SchedulerSettings::Type;
  const Entry section = root["scheduler"];
  if (!section) return std::nullopt;
  section.Allow({"type", "options", "submit", "poll", "cancel", "setup", "folder", "max_jobs",
                 "poll_interval", "latency"});
  RequireSchedulable(root["simulator"], simulator);
  SchedulerSettings settings{
      .job_folder = simulator.job_folder,
      .folder = ReadSchedulerFolder(section["folder"], simulator.job_folder)};
  RefuseFolderInInput(section, settings.folder, simulator);
  if (!section["type"] && !section["submit"]) {
    section.Fail("needs type = \"slurm\", or the commands `submit`, `poll` and `cancel`");
  }
  if (section["type"] && section["type"].Word({"slurm", "commands"}) == "slurm") {
    settings.options = ReadSlurmOptions(section["options"], PlaceholderShapes(simulator));
    CheckSlurmOptions(section);
    for (const char* key : {"submit", "poll", "cancel"}) {
      if (!section[key]) continue;
      section[key].Fail("is not for type = \"slurm\", which has its own commands");
    }
  } else {
    settings.type = Type::kCommands;
    ReadSchedulerCommands(section, PlaceholderShapes(simulator), settings);
  }
  if (const Entry setup = section["setup"]) {
    settings.setup = absl::StrReplaceAll(setup.Text(), {{"\r\n", "\n"}});
  }
  if (const Entry interval = section["poll_interval"]) {
    settings.poll_interval = ReadAtLeast(interval, kLeastPollInterval);
  }
  if (const Entry latency = section["latency"]) {
    settings.latency = ReadAtLeast(latency, kLeastLatency);
  }
  return settings;
}

}  // namespace natgrad::worker

// Any scheduler, through the job file's own `submit`, `poll` and `cancel`.
#include <re2/re2.h>
#include <sysexits.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "client/cpp/space.h"
#include "client/worker/scheduler/commands/backend.h"

namespace natgrad::worker {
namespace {

std::vector<std::string> WordsOfLine(absl::string_view line) {
  return absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
}

class CommandsBackend : public Backend {
 public:
  explicit CommandsBackend(const SchedulerSettings& settings) : settings_(settings) {}

  Invocation SubmitCommand(const BatchJob& job, const Values& values) const override {
    Values all = values;
    all[kScriptPlaceholder] = client::MakeValue(job.file(job_files::kScript).string());
    all[kNamePlaceholder] = client::MakeValue(job.name());
    all[kLogPlaceholder] = client::MakeValue(job.file(job_files::kSchedulerLog).string());
    return Render(settings_.submit, std::move(all));
  }

  // The last line is the id, or a sentence such as "Job <12> is submitted".
  std::string IdIn(const std::string& output) const override {
    static const RE2 number(R"(([^\s<>]*\d[^\s<>]*))", RE2::Latin1);
    const std::string text(absl::StripAsciiWhitespace(output));
    const std::string line = text.substr(text.rfind('\n') + 1);
    const std::vector<std::string> words = WordsOfLine(line);
    if (words.size() == 1) return words.front();
    std::string id;
    RE2::PartialMatch(line, number, &id);
    return id;
  }

  Refusal JudgeRefusal(int exit_code, const std::string& /*errors*/) const override {
    return exit_code == EX_TEMPFAIL ? Refusal::kTemporary : Refusal::kUnclear;
  }

  Invocation PollCommand() const override { return Render(settings_.poll, {}); }

  std::vector<ListedJob> ParsePoll(const std::string& output) const override {
    static const std::map<std::string, CutOff> causes = {
        {"interrupted", {CutOff::Kind::kInterruption, "interrupted by the scheduler"}},
        {"time_limit", TimeLimitCutOff()},
        {"out_of_memory", MemoryCutOff()}};
    std::vector<ListedJob> jobs;
    for (const absl::string_view line : absl::StrSplit(output, '\n')) {
      const std::vector<std::string> words = WordsOfLine(line);
      if (words.empty()) continue;
      ListedJob& job = jobs.emplace_back(ListedJob{.id = words.front()});
      if (const auto name = std::ranges::find_if(words, BatchJob::IsJobName); name != words.end()) {
        job.name = *name;
      }
      if (const auto cause = causes.find(absl::AsciiStrToLower(words.back()));
          cause != causes.end()) {
        job.state = ListedJob::State::kEnded;
        job.cut_off = cause->second;
      }
    }
    return jobs;
  }

  bool IsSameJob(const ListedJob& listed, const std::string& name,
                 const std::string& id) const override {
    return listed.name.empty() ? listed.id == id : listed.name == name;
  }

  Invocation CancelCommand(const ListedJob& job) const override {
    Values values;
    values[kIdPlaceholder] = client::MakeValue(job.id);
    return Render(settings_.cancel, std::move(values));
  }

 private:
  Invocation Render(const SchedulerSettings::Command& command, Values values) const {
    values["job.dir"] = client::MakeValue(settings_.job_folder.string());
    Invocation invocation{.command = {command.program}};
    for (const Template& argument : command.arguments) {
      std::ranges::move(argument.RenderWords(values), std::back_inserter(invocation.command));
    }
    return invocation;
  }

  const SchedulerSettings& settings_;
};

}  // namespace

std::unique_ptr<Backend> MakeCommandsBackend(const SchedulerSettings& settings) {
  return std::make_unique<CommandsBackend>(settings);
}

}  // namespace natgrad::worker

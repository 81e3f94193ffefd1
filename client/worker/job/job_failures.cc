// Reads the keys that say when a simulation has failed or is retried, and which folders are kept.
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

constexpr int kLargestExitCode = 255;

std::set<int> ReadExitCodes(const Entry& list, int least) {
  std::set<int> codes;
  for (const Entry& item : list.Items()) {
    codes.insert(static_cast<int>(item.Integer(least, kLargestExitCode)));
  }
  if (list && codes.empty()) list.Fail("must have at least one exit code");
  return codes;
}

Rule ReadRule(const Entry& entry) {
  Rule rule{.exit_codes = ReadExitCodes(entry["exit_codes"], 1),
            .file = ReadOutputFile(entry["file"])};
  if (entry["pattern"] || rule.file) rule.pattern = Checked(entry["pattern"], TextPattern::Create);
  return rule;
}

Retry ReadRetry(const Entry& entry) {
  entry.Allow({"exit_codes", "pattern", "file", "delay", "max_attempts"});
  Retry retry{.rule = ReadRule(entry)};
  if (entry["delay"]) retry.delay = entry["delay"].Duration();
  if (const Entry most = entry["max_attempts"]) {
    retry.max_attempts = static_cast<int>(most.Integer(1));
  }
  return retry;
}

}  // namespace

void ReadFailureRules(const Entry& section, Simulator& simulator) {
  // Dakota goes by the results file alone, so its drivers end with any code.
  if (section["success_codes"] || section["dakota"]) {
    simulator.success_codes = ReadExitCodes(section["success_codes"], 0);
  }
  section["fail"].Allow({"exit_codes", "pattern", "file"});
  simulator.fail = ReadRule(section["fail"]);
  simulator.retry = ReadRetry(section["retry"]);
  if (const Entry entry = section["pause_after"]) {
    simulator.pause_after = static_cast<int>(entry.Integer(0));
  }
  if (const Entry entry = section["keep"]) {
    const std::string word = entry.Word({"none", "failed", "all"});
    if (word != "none") simulator.keep = word == "all" ? Keep::kAll : Keep::kFailed;
  }
}

}  // namespace natgrad::worker

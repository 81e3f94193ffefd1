#include "client/worker/simulator.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/cpp/space.h"
#include "client/cpp/trial.h"
#include "client/worker/process.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;
using End = ProcessResult::End;

constexpr size_t kReasonTailBytes = 1500;
constexpr absl::Duration kSignalLag = absl::Milliseconds(500);
constexpr char kStoppedReason[] = "the worker was stopped";

Values BuiltIns(const v1::Trial& trial, const fs::path& job_folder) {
  Values values;
  values["trial.id"] = client::MakeValue(trial.id());
  values["trial.seed"] = client::MakeValue(trial.seed());
  values["job.dir"] = client::MakeValue(job_folder.string());
  return values;
}

absl::Status Place(const Input& input, const Values& values, const fs::path& folder) {
  const fs::path path = folder / input.name;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (input.content) return WriteFile(path, input.content->Render(values));
  fs::copy(input.source, path, fs::copy_options::recursive, error);
  if (error) return SystemError("cannot copy " + input.source.string(), error.value());
  return absl::OkStatus();
}

std::vector<std::string> Command(const Simulator& simulator, const Values& values) {
  std::vector<std::string> command = {simulator.program};
  for (const Template& argument : simulator.arguments) {
    std::ranges::move(argument.RenderWords(values), std::back_inserter(command));
  }
  return command;
}

// A service manager signals a worker and its simulators together, in no fixed order.
bool WasInterrupted(const ProcessResult& run, const Event& stop) {
  const int signal = run.end == End::kSignalled ? run.code : run.code - 128;
  const bool asked_to_end = run.end != End::kTimedOut && (signal == SIGINT || signal == SIGTERM);
  return stop.Wait(asked_to_end ? kSignalLag : absl::ZeroDuration());
}

absl::StatusOr<double> Measure(const Metric& metric, const Tail& output, const fs::path& folder) {
  if (!metric.file) return metric.pattern.Find(output);
  NATGRAD_ASSIGN_OR_RETURN(const Tail file, ReadTail(folder / *metric.file, kMaxOutputBytes));
  return metric.pattern.Find(file);
}

// An error says why the point fails.
absl::StatusOr<client::Metrics> ReadMetrics(const Simulator& simulator, const ProcessResult& run,
                                            const fs::path& folder) {
  if (run.end == End::kTimedOut) {
    return absl::UnknownError("timed out after " + absl::FormatDuration(simulator.timeout));
  }
  if (run.end == End::kSignalled) {
    return absl::UnknownError(
        absl::StrCat("killed by signal ", run.code, " (", strsignal(run.code), ")"));
  }
  if (run.code != 0) return absl::UnknownError(absl::StrCat("exit code ", run.code));
  client::Metrics metrics;
  for (const Metric& metric : simulator.metrics) {
    const absl::StatusOr<double> number = Measure(metric, run.output, folder);
    if (!number.ok()) {
      return absl::UnknownError(
          absl::StrCat("no value for \"", metric.name, "\": ", number.status().message()));
    }
    metrics[metric.name] = *number;
  }
  return metrics;
}

std::string Excerpt(const char* stream, const Tail& tail) {
  const absl::string_view text = absl::StripAsciiWhitespace(tail.text);
  if (text.empty()) return "";
  const size_t start = text.size() - std::min(text.size(), kReasonTailBytes);
  return absl::StrCat("\n", stream, ":\n", start > 0 ? "..." : "", text.substr(start));
}

}  // namespace

Shapes PlaceholderShapes(const v1::Spec& spec) {
  Shapes shapes;
  for (const auto& [name, value] : BuiltIns({}, {})) shapes[name] = {};
  for (const v1::Parameter& parameter : spec.parameters()) {
    shapes[parameter.name()] = ShapeOf(parameter);
  }
  return shapes;
}

absl::StatusOr<v1::Result> Evaluate(const Simulator& simulator, const v1::Trial& trial,
                                    const Event& stop) {
  if (stop.is_set()) return client::Interruption(trial, kStoppedReason);
  Values values = BuiltIns(trial, simulator.job_folder);
  for (const auto& [name, value] : trial.params()) values[name] = value;

  NATGRAD_ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::Create());
  for (const Input& input : simulator.inputs) {
    NATGRAD_RETURN_IF_ERROR(Place(input, values, scratch.path()));
  }
  NATGRAD_ASSIGN_OR_RETURN(const ProcessResult run, RunProcess(Command(simulator, values), scratch,
                                                               simulator.timeout, stop));
  if (WasInterrupted(run, stop)) return client::Interruption(trial, kStoppedReason);

  const absl::StatusOr<client::Metrics> metrics = ReadMetrics(simulator, run, scratch.path());
  if (metrics.ok()) return client::Success(trial, *metrics);
  return client::Failure(
      trial, absl::StrCat(metrics.status().message(), Excerpt("standard output", run.output),
                          Excerpt("standard error", run.errors)));
}

}  // namespace natgrad::worker

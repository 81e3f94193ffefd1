#include "client/worker/result/verdict.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/cpp/trial.h"
#include "client/worker/process/secrets.h"
#include "client/worker/process/signal_witness.h"
#include "client/worker/result/gradient.h"

namespace natgrad::worker {
namespace {

// How much of the end of each standard stream goes into a failure's reason.
constexpr size_t kReasonTailBytes = 1500;

// Returns the reason that a persistent simulator's answer gives under `key`, if any.
std::optional<std::string> DeclaredReason(const std::string& key, const Simulation& simulation,
                                          Outputs& outputs) {
  if (!simulation.reply) return std::nullopt;
  const absl::StatusOr<const Json*> reply = outputs.AsJson(std::nullopt);
  if (!reply.ok() || !(*reply)->struct_value().fields().contains(key)) return std::nullopt;
  const Json& reason = (*reply)->struct_value().fields().at(key);
  if (reason.string_value().empty() && !reason.bool_value()) return std::nullopt;
  return absl::StrCat("the simulator says: ", reason.bool_value() ? key : reason.string_value());
}

// Returns a description of the exit code or text that the rule matches, if any.
std::optional<std::string> MatchRule(const Rule& rule, const ProcessResult& run, Outputs& outputs) {
  if (run.end == ProcessResult::End::kExited && rule.exit_codes.contains(run.code)) {
    return absl::StrCat("exit code ", run.code);
  }
  if (!rule.pattern) return std::nullopt;
  const Tail* file = rule.file ? outputs.Text(rule.file).value_or(nullptr) : nullptr;
  for (const Tail* tail : {&run.output, &run.errors, file}) {
    if (tail == nullptr) continue;
    if (const auto match = rule.pattern->Find(*tail)) {
      return absl::StrCat("the output has \"", *match, "\"");
    }
  }
  return std::nullopt;
}

std::string SignalText(int signal) {
  return absl::StrCat("signal ", signal, " (", strsignal(signal), ")");
}

// The signal from outside that reached the simulation, or zero. A shell reports the signal that
// killed its child as an exit code of 128 more, unless the job gives that code another meaning.
int SignalFromOutside(const Simulator& simulator, const ProcessResult& run) {
  constexpr int kShellOffset = 128;
  if (run.group_signal != 0) return run.group_signal;
  int signal = run.end == ProcessResult::End::kSignalled ? run.code : 0;
  if (run.end == ProcessResult::End::kExited && !simulator.success_codes.contains(run.code) &&
      !simulator.fail.exit_codes.contains(run.code) &&
      !simulator.retry.rule.exit_codes.contains(run.code)) {
    signal = run.code - kShellOffset;
  }
  return std::ranges::count(kStopSignals, signal) > 0 ? signal : 0;
}

// Returns an error if the way in which the process ended fails the trial.
absl::Status CheckEnd(const Simulator& simulator, const ProcessResult& run) {
  if (run.end == ProcessResult::End::kAnswered) return absl::OkStatus();
  if (run.end == ProcessResult::End::kTimedOut) {
    return absl::UnknownError("timed out after " + absl::FormatDuration(simulator.timeout));
  }
  if (run.end == ProcessResult::End::kSignalled) {
    return absl::UnknownError("killed by " + SignalText(run.code));
  }
  if (simulator.persistent) {
    return absl::UnknownError(absl::StrCat("exit code ", run.code, " before an answer"));
  }
  if (IsSuccessCode(simulator, run.code)) return absl::OkStatus();
  return absl::UnknownError(absl::StrCat("exit code ", run.code));
}

// Reads every number that the job asks for into `result`. Adds a line to `missing` for each one
// that is not there, so that one dry run shows them all. An error means that no goal could use the
// result.
absl::Status ReadNumbersInto(const Simulator& simulator, const v1::Trial& trial, Outputs& outputs,
                             v1::Result& result, std::string& missing) {
  if (simulator.driver != nullptr)
    NATGRAD_RETURN_IF_ERROR(simulator.driver->Read(trial, outputs, result));
  const auto found = [&](const auto& answer, const std::string& what) {
    if (answer.ok()) return true;
    absl::StrAppend(&missing, missing.empty() ? "" : "\n", "no value for ", what, ": ",
                    answer.status().message());
    return false;
  };
  for (const Metric& metric : simulator.metrics) {
    const absl::StatusOr<double> number = outputs.Number(metric.source);
    if (found(number, "\"" + metric.name + "\""))
      (*result.mutable_metrics())[metric.name] = *number;
  }
  const size_t of_metrics = missing.size();
  if (simulator.constraints) {
    const auto numbers = outputs.Numbers(*simulator.constraints);
    if (found(numbers, "the constraints")) {
      result.mutable_constraints()->Add(numbers->begin(), numbers->end());
    }
  }
  if (simulator.gradient) {
    const auto numbers =
        outputs.Numbers(*simulator.gradient, ContinuousNames(simulator.spec, trial));
    if (found(numbers, "the gradient")) {
      NATGRAD_RETURN_IF_ERROR(SetGradient(simulator.spec, trial, *numbers, result));
    }
  }
  if (simulator.residuals) {
    const auto numbers = outputs.Numbers(*simulator.residuals);
    if (found(numbers, "the residuals")) {
      if (numbers->empty()) return absl::UnknownError("the list of residuals is empty");
      result.mutable_residuals()->Add(numbers->begin(), numbers->end());
    }
  }
  if (simulator.measured && !result.residuals().empty()) {
    NATGRAD_RETURN_IF_ERROR(SubtractMeasurements(*simulator.measured, result));
  }
  return missing.size() == of_metrics ? absl::OkStatus() : absl::UnknownError(missing);
}

// Checks that the numbers which the goal needs are present and finite. The server would fail the
// trial too, but could not quote the output in the reason.
absl::Status RequireFinite(const Simulator& simulator, const v1::Trial& trial,
                           const v1::Result& result, const std::string& missing) {
  const v1::Spec& spec = simulator.spec;
  const client::Metrics derived = DerivedValuesOf(simulator, trial, result);
  absl::Status status;
  const auto check = [&](const std::string& name, double number) {
    if (!std::isfinite(number))
      status.Update(absl::UnknownError(name + " is " + NumberText(number)));
  };
  for (int i = 0; i < result.residuals_size() && status.ok(); ++i) {
    check(absl::StrCat("residuals[", i, "]"), result.residuals(i));
  }
  const auto check_metric = [&](const std::string& name) {
    if (!result.residuals().empty() && name == spec.objectives(0).metric()) {
      return check("the sum of the squared residuals", SumOfSquares(result.residuals()));
    }
    if (derived.contains(name)) return check("\"" + name + "\"", derived.at(name));
    if (simulator.formulas.derived.contains(name)) {
      return status.Update(absl::UnknownError(
          absl::StrCat("\"", name, "\" cannot be computed",
                       missing.empty() ? ", as it needs an inactive parameter" : "\n" + missing)));
    }
    if (!result.metrics().contains(name)) return status.Update(absl::UnknownError(missing));
    check("\"" + name + "\"", result.metrics().at(name));
  };
  for (const std::string& name : GoalNames(spec)) check_metric(name);
  for (const double number : result.constraints()) check("a constraint", number);
  return status;
}

std::string Excerpt(const char* stream, const Tail& tail) {
  // Secrets are replaced before the text is cut, since the cut could leave a part of one.
  const std::string text = WithoutSecrets(absl::StripAsciiWhitespace(tail.text));
  if (text.empty()) return "";
  const size_t start = text.size() - std::min(text.size(), kReasonTailBytes);
  return absl::StrCat("\n", stream, ":\n", start > 0 ? "..." : "", text.substr(start));
}

// Returns advice if the simulator complains about an argument that names a file beside the job
// file, which was not copied to the trial's folder.
std::string UncopiedFileAdvice(const Simulator& simulator, const Simulation& simulation) {
  const ProcessResult& run = simulation.process;
  for (const std::string& word : std::span(simulation.invocation.command).subspan(1)) {
    const std::filesystem::path path = std::filesystem::path(word).lexically_normal();
    const auto brings = [&](const Input& input) {
      return input.name == path || input.name == *path.begin();
    };
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(simulator.job_folder / path, ignored) ||
        std::filesystem::exists(simulation.folder.path() / path, ignored) ||
        std::ranges::any_of(simulator.inputs, brings)) {
      continue;
    }
    if (absl::StrContains(run.errors.text, word) || absl::StrContains(run.output.text, word)) {
      return absl::StrCat("\nEach trial runs in a new folder. To read ", word,
                          " where it lies, write {{job.dir}}/", word, " in the command.");
    }
  }
  return "";
}

}  // namespace

client::Metrics DerivedValuesOf(const Simulator& simulator, const v1::Trial& trial,
                                const v1::Result& result) {
  if (!simulator.formulas.evaluate) return {};
  client::Metrics metrics(result.metrics().begin(), result.metrics().end());
  if (!result.residuals().empty()) {
    metrics[simulator.spec.objectives(0).metric()] = SumOfSquares(result.residuals());
  }
  return simulator.formulas.evaluate(trial, metrics);
}

Verdict Judge(const Simulator& simulator, const v1::Trial& trial, const Simulation& simulation) {
  const ProcessResult& run = simulation.process;
  // Its output is not read: a number in it is not final, and may have been cut off.
  if (run.end == ProcessResult::End::kStoppedEarly) return {client::StoppedEarly(trial)};
  const std::filesystem::path& folder = simulation.folder.path();
  bool read_a_file = false;
  Outputs outputs(simulation.reply ? Tail{*simulation.reply} : run.output, folder,
                  [&](const std::filesystem::path& file, Tail content) {
                    read_a_file = true;
                    return simulation.earlier_files.NewPart(file, std::move(content));
                  });
  const auto recognize = [&](const std::string& key, const Rule& rule) {
    const std::optional<std::string> reason = DeclaredReason(key, simulation, outputs);
    return reason ? reason : MatchRule(rule, run, outputs);
  };
  const auto explain = [&](absl::string_view reason) {
    return absl::StrCat(WithoutSecrets(reason), Excerpt("standard output", run.output),
                        Excerpt("standard error", run.errors));
  };
  if (const std::optional<CutOff>& cut_off = simulation.cut_off) {
    if (cut_off->kind == CutOff::Kind::kInterruption) {
      return {client::Interruption(trial, cut_off->reason)};
    }
    if (cut_off->kind == CutOff::Kind::kFailure) {
      return {client::Failure(trial, explain(cut_off->reason))};
    }
    v1::Result killed = client::Interruption(trial, explain(cut_off->reason));
    killed.set_killed(true);
    return {killed};
  }
  if (const int signal = SignalFromOutside(simulator, run)) {
    v1::Result killed = client::Interruption(trial, explain("killed by " + SignalText(signal)));
    killed.set_killed(true);
    return {killed};
  }
  if (const auto reason = recognize("retry", simulator.retry.rule)) {
    return {client::Interruption(trial, explain(*reason))};
  }

  v1::Result result = client::Success(trial, client::Metrics());
  std::string missing;
  const std::optional<std::string> declared_failure = recognize("failure", simulator.fail);
  absl::Status status =
      declared_failure ? absl::UnknownError(*declared_failure) : CheckEnd(simulator, run);
  if (status.ok()) status = ReadNumbersInto(simulator, trial, outputs, result, missing);
  const bool ended_well = status.ok();
  if (ended_well) status = RequireFinite(simulator, trial, result, missing);

  // A full disk makes a simulator fail, or cuts its result file off, perhaps inside a number.
  if ((!status.ok() || read_a_file) && run.end != ProcessResult::End::kTimedOut) {
    const absl::Status room = RequireRoom(folder);
    if (!room.ok()) return {client::Interruption(trial, explain(room.message()))};
  }
  if (status.ok()) return {result, WithoutSecrets(missing)};
  v1::Result failure =
      client::Failure(trial, explain(status.message()) + UncopiedFileAdvice(simulator, simulation));
  *failure.mutable_metrics() = result.metrics();
  if (ended_well) {
    *failure.mutable_constraints() = result.constraints();
    *failure.mutable_gradient() = result.gradient();
    if (!result.residuals().empty()) {
      (*failure.mutable_metrics())[simulator.spec.objectives(0).metric()] =
          SumOfSquares(result.residuals());
    }
    failure.set_failure_kind(v1::FAILURE_KIND_NOT_FINITE);
  }
  return {failure, WithoutSecrets(missing)};
}

}  // namespace natgrad::worker

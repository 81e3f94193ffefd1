// What a job file says about evaluating a trial.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/worker/drivers/driver.h"
#include "client/worker/formula_facts.h"
#include "client/worker/input/template.h"
#include "client/worker/output/outputs.h"
#include "client/worker/progress/progress_source.h"
#include "client/worker/result/residuals.h"
#include "client/worker/scheduler/settings.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// A file or folder that each trial finds in its own folder.
struct Input {
  std::filesystem::path source;
  std::filesystem::path name;
  // The parsed template. Unset if `source` is simply copied.
  std::optional<Template> content;
};

// A named number, and where to find it in the output.
struct Metric {
  std::string name;
  Source source;
  // True if the job file does not say where the metric is, so that the last number on standard
  // output is taken.
  bool assumed = false;
};

// Recognizes a failure, or a reason to retry, by the exit code or by text in the output.
struct Rule {
  std::set<int> exit_codes;
  // Sought in standard output, standard error and `file`.
  std::optional<TextPattern> pattern;
  OutputFile file;
};

// When a simulation is run again, as while a licence server is busy.
struct Retry {
  Rule rule;
  // The first wait; later ones are longer.
  absl::Duration delay = absl::Seconds(5);
  int max_attempts = 20;
};

// Which trials' folders are kept.
enum class Keep : uint8_t { kNone, kFailed, kAll };

// The objective of a job that names none.
inline constexpr char kDefaultMetric[] = "value";

// The prefix of a metric's name in Simulator::settings.
inline constexpr char kMetricPrefix[] = "metric ";

// How to start the user's program, give it a point and read its result.
struct Simulator {
  v1::Spec spec;
  FormulaFacts formulas;
  std::filesystem::path job_folder;

  // The job's keys that bear on a result, such as "simulator.command", each with its value in a
  // form that does not depend on the file's layout. A null character ends each word.
  std::map<std::string, std::string> settings;

  std::string program;
  std::vector<Template> arguments;
  std::map<std::string, Template> environment;
  std::vector<Input> inputs;
  // Whether the point is sent to standard input as a JSON line.
  bool json_input = false;
  // The convention of Dakota or NOMAD. Null if the job uses neither.
  std::shared_ptr<const Driver> driver;
  // Whether one process answers many trials, in JSON lines.
  bool persistent = false;
  // Unset: the simulator runs on this machine.
  std::optional<SchedulerSettings> scheduler;

  absl::Duration timeout = absl::InfiniteDuration();
  // Added to the timeout of a persistent process's first trial.
  absl::Duration startup_timeout;

  std::vector<Metric> metrics;
  std::optional<Source> constraints;
  std::optional<Source> gradient;
  // With `measured`, these are the simulated values, from which the measurements are subtracted.
  std::optional<Source> residuals;
  std::optional<Measurements> measured;
  // Where a running simulation shows its first objective. It bears on no result.
  std::optional<ProgressSource> progress;

  // The exit codes of a success. Empty allows any code.
  std::set<int> success_codes = {0};
  Rule fail;
  Retry retry;
  Keep keep = Keep::kNone;
  // The session is paused after this many failures in a row. Zero means never.
  int pause_after = 10;
};

// Whether a simulation that exits with this code may have succeeded.
bool IsSuccessCode(const Simulator& simulator, int code);

// The simulator's metrics that `name` stands for: those that it reads if it is a derived value, and
// otherwise the metric of that name.
std::set<std::string> MetricsBehind(const Simulator& simulator, const std::string& name);

// The objectives' metrics in their order, each of which may be a derived value.
std::vector<std::string> ObjectiveNames(const v1::Spec& spec);

// The objectives' metrics and then those of the limits.
std::vector<std::string> GoalNames(const v1::Spec& spec);

// The simulator's metrics on which the objectives and the limits depend.
std::set<std::string> GoalMetrics(const Simulator& simulator);

}  // namespace natgrad::worker

// The readers of the job file's sections, for job.cc.
#pragma once

#include <filesystem>

#include "client/worker/job/entry.h"
#include "client/worker/job/job.h"
#include "client/worker/simulator.h"
#include "natgrad/v1/session.pb.h"

namespace natgrad::worker {

// Reads a parameter's value: a scalar, a list of numbers, or a list of a matrix's rows.
v1::Value ReadValue(const Entry& entry);

// Reads [space].
void ReadSpace(const Entry& space, v1::Spec& spec);

// Reads [goal].
void ReadGoal(const Entry& goal, v1::Spec& spec);

// Where [goal] states the objective `metric`: in the table `objectives`, or else under `key`.
Entry ObjectiveEntry(const Entry& goal, const std::string& metric,
                     const std::string& key = "metric");

// Reads the name, the rules, [space], [derived], [goal], [budget], [search] and [labels].
v1::Session ReadSession(const Entry& root);

// TOML puts every key after a [heading] into that table. This refuses the keys of the top level
// that have landed in one.
void RefuseMisplacedKeys(const Entry& root);

// Reads `enqueue` into the job's `designs` or `designs_file`.
void ReadDesigns(const Entry& entry, const std::filesystem::path& job_folder, Job& job);

// Reads [simulator] and [metrics].
Simulator ReadSimulator(const Entry& root, const v1::Spec& spec, const FormulaFacts& formulas,
                        const std::filesystem::path& job_folder);

// As ReadSimulator, for a stored session in place of the file's own spec. The simulator gets the
// session's spec, and an error says why it cannot serve that.
Simulator ReadSimulatorFor(const Entry& root, const v1::Spec& of_file,
                           const FormulaFacts& formulas_of_file, const v1::Session& stored,
                           const FormulaFacts& stored_formulas,
                           const std::filesystem::path& job_folder);

// Whether the first objective is the sum of the squared residuals, which the server computes.
bool IsCalibration(const Simulator& simulator);

// The metrics that each of the simulator's successes has.
std::vector<std::string> MetricNames(const Simulator& simulator);

// Reads [metrics], and the simulator's `constraints`, `gradient` and `residuals`. The keys
// `persistent`, `dakota` and `nomad` must have been read.
void ReadMetrics(const Entry& root, Simulator& simulator);

// Reads [simulator.measured] and the file that it names.
Measurements ReadMeasurements(const Entry& section, const std::filesystem::path& job_folder);

// Reads [scheduler], but for `max_jobs`. The key `persistent` must have been read.
std::optional<SchedulerSettings> ReadScheduler(const Entry& root, const Simulator& simulator);

// Reads the keys of [simulator] that say what becomes of a trial and of its folder.
void ReadFailureRules(const Entry& section, Simulator& simulator);

// Reads the simulator's `progress`, which `stop_early` needs.
std::optional<ProgressSource> ReadProgress(const Entry& root);

OutputFile ReadOutputFile(const Entry& entry);

// Parses the entry's text with `parse`. An error is recorded at the entry.
template <typename Parsed>
Parsed Checked(const Entry& entry, absl::StatusOr<Parsed> (*parse)(const std::string&)) {
  const absl::StatusOr<Parsed> parsed = parse(entry.Text());
  if (!parsed.ok()) entry.Fail(std::string(parsed.status().message()));
  return parsed.value_or(Parsed());
}

// A sentence that names the file's rules, derived values and conditions that the stored session
// does not share. Empty if there are none.
std::string DescribeUnusedFormulas(const v1::Spec& of_file, const v1::Session& stored);

}  // namespace natgrad::worker

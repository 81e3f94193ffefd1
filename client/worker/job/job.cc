#include "client/worker/job/job.h"

#include <toml++/toml.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/cpp/field_path.h"
#include "client/worker/job/job_sections.h"
#include "client/worker/job/toml_limits.h"
#include "client/worker/worker.h"

namespace natgrad::worker {
namespace {

constexpr size_t kMaxJobBytes = 4 << 20;

// Whether the character before `position` is a backslash, as in an escape that TOML does not know.
bool FollowsBackslash(const std::string& text, const toml::source_position& position) {
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  if (position.line < 1 || position.line > lines.size()) return false;
  // Lines and columns count from 1, and a column is a character of UTF-8.
  size_t column = 0;
  for (const char byte : lines[position.line - 1]) {
    const bool starts_character = (byte & 0xc0) != 0x80;
    if (starts_character && ++column + 1 == position.column) return byte == '\\';
  }
  return false;
}

absl::StatusOr<toml::table> ParseToml(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxJobBytes);
  if (!text.ok()) return absl::InvalidArgumentError(text.status().message());
  if (const absl::Status limits = CheckTomlLimits(*text); !limits.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ":", limits.message()));
  }
  try {
    return toml::parse(*text);
  } catch (const toml::parse_error& error) {
    const char* advice = FollowsBackslash(*text, error.source().begin)
                             ? "; backslashes stay as they are in 'single quotes'"
                             : "";
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ":", error.source().begin.line,
                                                   ": not valid TOML: ", error.what(), advice));
  }
}

bool HasFormulas(const v1::Spec& spec) {
  return !spec.rules().empty() || !spec.derived().empty() ||
         std::ranges::any_of(spec.parameters(), [](const v1::Parameter& parameter) {
           return !parameter.when().empty();
         });
}

absl::StatusOr<FormulaFacts> FactsOf(const v1::Spec& spec, const FormulaExaminer& examine) {
  if (examine && HasFormulas(spec)) return examine(spec);
  if (spec.derived().empty()) return FormulaFacts();
  return FieldError("derived", "cannot be read by this program");
}

// Reads [simulator] and [metrics]. Mistakes in them are recorded in the file's findings.
absl::Status AddSimulator(const Entry& root, const std::filesystem::path& job_folder,
                          const std::optional<v1::Session>& stored, const FormulaExaminer& examine,
                          Job& job) {
  const absl::StatusOr<FormulaFacts> facts = FactsOf(job.session.spec(), examine);
  NATGRAD_RETURN_IF_ERROR(Locate(job, Within("session.spec", facts.status())));
  if (stored) {
    NATGRAD_ASSIGN_OR_RETURN(const FormulaFacts of_stored, FactsOf(stored->spec(), examine));
    job.simulator =
        ReadSimulatorFor(root, job.session.spec(), *facts, *stored, of_stored, job_folder);
  } else {
    job.simulator = ReadSimulator(root, job.session.spec(), *facts, job_folder);
  }
  // The formats of the placeholders have given the parameters their precisions.
  *job.session.mutable_spec() = job.simulator->spec;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Job> LoadJob(const std::filesystem::path& path,
                            const std::optional<v1::Session>& stored,
                            const FormulaExaminer& examine) {
  NATGRAD_ASSIGN_OR_RETURN(const toml::table table, ParseToml(path));
  Findings findings{.file = path};
  const Entry root(table, findings);
  root.Allow({"name", "rules", "space", "derived", "goal", "budget", "search", "simulator",
              "metrics", "scheduler", "enqueue", "labels"});
  RefuseMisplacedKeys(root);

  Job job{.session = ReadSession(root), .path = path};
  NATGRAD_RETURN_IF_ERROR(findings.status);
  job.places = findings.places;
  if (stored) job.unused_formulas = DescribeUnusedFormulas(job.session.spec(), *stored);
  if (root["simulator"] || root["metrics"] || root["scheduler"]) {
    NATGRAD_RETURN_IF_ERROR(AddSimulator(root, path.parent_path(), stored, examine, job));
  }
  if (const Entry workers = root["simulator"]["workers"]) {
    job.workers = workers.Integer(1, kMaxSlots);
  }
  if (const Entry max_jobs = root["scheduler"]["max_jobs"]) {
    job.workers = max_jobs.Integer(1, kMaxSlots);
  }
  if (!stored) ReadDesigns(root["enqueue"], path.parent_path(), job);
  NATGRAD_RETURN_IF_ERROR(findings.status);
  if (stored) {
    job.session.set_id(stored->id());
    *job.session.mutable_budget() = stored->budget();
    job.session.clear_labels();
    job.declares_session = false;
    job.places.clear();
  } else {
    job.places = std::move(findings.places);
  }
  return job;
}

absl::Status Locate(const Job& job, const absl::Status& status) {
  const std::optional<FieldViolation> violation = ViolationOf(status);
  if (!violation) return status;
  // The error is placed at the innermost enclosing field that the file has.
  for (const std::string& field : client::EnclosingFields(violation->field)) {
    const auto place = job.places.find(field);
    if (place == job.places.end()) continue;
    // A precision is placed at a placeholder, which has no fields within it.
    const std::string within =
        field.ends_with(".precision") ? "" : violation->field.substr(field.size());
    return {status.code(), absl::StrCat(place->second, within, ": ", violation->cause)};
  }
  return status;
}

}  // namespace natgrad::worker

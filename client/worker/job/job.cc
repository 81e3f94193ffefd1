#include "client/worker/job/job.h"

#include <toml++/toml.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/worker/job/job_sections.h"
#include "client/worker/job/toml_limits.h"
#include "client/worker/worker.h"

namespace natgrad::worker {
namespace {

constexpr size_t kMaxJobBytes = 4 << 20;

absl::StatusOr<toml::table> ParseToml(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxJobBytes);
  if (!text.ok()) return absl::InvalidArgumentError(text.status().message());
  if (const absl::Status limits = CheckTomlLimits(*text); !limits.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ":", limits.message()));
  }
  try {
    return toml::parse(*text);
  } catch (const toml::parse_error& error) {
    const char* advice = absl::StrContains(error.what(), "escape sequence")
                             ? "; backslashes stay as they are in 'single quotes'"
                             : "";
    return absl::InvalidArgumentError(absl::StrCat(path.string(), ":", error.source().begin.line,
                                                   ": not valid TOML: ", error.what(), advice));
  }
}

}  // namespace

absl::StatusOr<Job> LoadJob(const std::filesystem::path& path) {
  NATGRAD_ASSIGN_OR_RETURN(const toml::table table, ParseToml(path));
  Findings findings{.file = path};
  const Entry root(table, findings);
  root.Allow({"name", "space", "goal", "budget", "search", "simulator", "metrics"});

  Job job{.session = ReadSession(root)};
  if (root["simulator"] || root["metrics"]) {
    job.simulator = ReadSimulator(root, job.session.spec(), path.parent_path());
    // The formats of the placeholders have given the parameters their precisions.
    *job.session.mutable_spec() = job.simulator->spec;
  }
  if (const Entry workers = root["simulator"]["workers"]) {
    job.workers = workers.Integer(1, kMaxSlots);
  }
  NATGRAD_RETURN_IF_ERROR(findings.status);
  job.places = std::move(findings.places);
  return job;
}

absl::Status Locate(const Job& job, const absl::Status& status) {
  const std::optional<FieldViolation> violation = ViolationOf(status);
  if (!violation) return status;
  const std::string& field = violation->field;
  // The innermost part of the field that the file has.
  for (size_t end = field.size(); end != std::string::npos && end > 0;
       end = field.find_last_of(".[", end - 1)) {
    const auto place = job.places.find(field.substr(0, end));
    if (place == job.places.end()) continue;
    return {status.code(), absl::StrCat(place->second, field.substr(end), ": ", violation->cause)};
  }
  return status;
}

}  // namespace natgrad::worker

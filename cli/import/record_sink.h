// What the readers of CSV and JSON files know of the command that they read for.
#pragma once

#include <set>
#include <string>

#include "absl/status/status.h"
#include "core/space/formulas/derived_values.h"
#include "natgrad/v1/session.pb.h"
#include "server/spec/space_codec.h"

namespace natgrad::cli {

struct TrialRecord;

// Receives the records of a file: as results for `import`, or as designs for `enqueue`.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  virtual const v1::Spec& spec() const = 0;
  virtual const server::SpaceCodec& codec() const = 0;
  // The names of the metrics that a column may have as its heading.
  virtual const std::set<std::string>& metrics() const = 0;
  // If false, only a record's point is read, and whatever else the file says of it is skipped.
  virtual bool takes_results() const = 0;

  // Checks a record and keeps it. Errors name a field, such as params["x"] or metrics["gain"].
  virtual absl::Status AddRecord(TrialRecord record) = 0;
  // Counts a record that has no usable result. Each cause keeps its first example.
  virtual void LeaveOut(const std::string& cause, const std::string& example) = 0;
};

// The names of the goal's metrics, of the derived values, and of the metrics that those read.
inline std::set<std::string> DeclaredMetrics(const v1::Spec& spec, const Space& space) {
  const std::vector<std::string>& read = space.derived().metric_names();
  std::set<std::string> names(read.begin(), read.end());
  for (const v1::Objective& objective : spec.objectives()) names.insert(objective.metric());
  for (const v1::Constraint& limit : spec.constraints()) names.insert(limit.metric());
  for (const auto& [name, formula] : spec.derived()) names.insert(name);
  return names;
}

}  // namespace natgrad::cli

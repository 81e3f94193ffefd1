// Works out what each column of an imported table means, from its heading.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "cli/import/record_sink.h"

namespace natgrad::cli {

// The meaning of one column.
struct Column {
  enum class Kind : uint8_t {
    kUnknown,
    // A field such as the id or the worker, which is known but is not read.
    kBookkeeping,
    // A scalar parameter, or one element of an array.
    kVariable,
    kDerivative,
    kMetric,
    kConstraint,
    // All constraints in one cell, as Optuna writes them.
    kConstraintList,
    kResidual,
    kValue,
    kState,
    kReason,
    kFailureKind,
    kFeasible,
    kStoppedEarly,
    // The two numbers of the last measurement.
    kLastStep,
    kLastValue,
    // The value at one step of a curve, as Optuna writes it.
    kMeasurement
  };

  auto operator<=>(const Column&) const = default;

  Kind kind = Kind::kUnknown;
  // The position of a variable or derivative in the point, or of a constraint or residual in its
  // list, or the step of a measurement.
  int index = 0;
  std::string metric;
};

// A list of names, in which a name is found as written or, if that is unambiguous, in another case.
class NameIndex {
 public:
  void Add(const std::string& name);
  std::optional<int> Find(const std::string& name) const;
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, std::vector<int>> by_lower_case_;
};

// Knows the headings under which a session's parameters and results may appear.
class CsvColumns {
 public:
  explicit CsvColumns(const RecordSink& sink);

  bool IsKnown(const std::string& heading) const;
  // Returns the meaning of each heading. Errors name a column.
  absl::StatusOr<std::vector<Column>> Resolve(const std::vector<std::string>& headings) const;
  // Refuses columns that do not make a whole point, or leave a gap among the residuals.
  absl::Status CheckComplete(const std::vector<Column>& columns) const;

  const std::vector<std::string>& variables() const { return variables_.names(); }

 private:
  // Reads a heading such as "params.r1". Without such a prefix the column is unknown.
  absl::StatusOr<Column> Prefixed(const std::string& heading) const;
  // Reads a heading such as "r1" or "value". If it has several meanings, the first one that is not
  // `taken` by a prefixed column wins.
  Column Plain(const std::string& heading, const std::set<Column>& taken) const;
  // Reads a heading that Optuna or Dakota writes, such as "params_r1" or "obj_fn".
  absl::StatusOr<Column> Foreign(const std::string& heading) const;
  // Finds one of several objectives by its position: Dakota's obj_fn_1, or Optuna's values_0.
  std::optional<std::string> FindNumberedObjective(const std::string& heading) const;
  // Finds x[0] under Dakota's name for it, x_1.
  std::optional<int> FindDakotaVariable(const std::string& heading) const;

  NameIndex variables_;
  NameIndex metrics_;
  std::vector<std::string> objectives_;
  // For each variable, whether its parameter has a condition, so that a table may lack its column.
  std::vector<bool> conditional_;
};

// How an error names a column, such as: column "r1".
std::string ColumnField(const std::string& heading);

}  // namespace natgrad::cli

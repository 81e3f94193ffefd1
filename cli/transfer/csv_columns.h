// What the columns of a table of trials mean.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "cli/transfer/intake.h"

namespace natgrad::cli {

struct Column {
  enum class Kind : uint8_t {
    kUnknown,
    kBookkeeping,
    kVariable,
    kDerivative,
    kMetric,
    kConstraint,
    kConstraintList,
    kResidual,
    kValue,
    kState,
    kReason,
    kFailureKind,
    kFeasible
  };

  auto operator<=>(const Column&) const = default;

  Kind kind = Kind::kUnknown;
  // Of a variable or derivative in a point, or of a constraint or residual.
  int index = 0;
  std::string metric;
};

// Finds a name as it is written or, if that leaves no doubt, in another letter case.
class NameIndex {
 public:
  void Add(const std::string& name);
  std::optional<int> Find(const std::string& name) const;
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, std::vector<int>> by_lower_case_;
};

class CsvColumns {
 public:
  explicit CsvColumns(const Intake& intake);

  bool IsKnown(const std::string& heading) const;
  // One for each heading. Errors name a column.
  absl::StatusOr<std::vector<Column>> Resolve(const std::vector<std::string>& headings) const;
  // Refuses columns that do not make a whole point, or leave a gap among the residuals.
  absl::Status CheckComplete(const std::vector<Column>& columns) const;

  const std::vector<std::string>& variables() const { return variables_.names(); }

 private:
  // Of a heading such as "params.r1". Without such a prefix the column is unknown.
  absl::StatusOr<Column> Prefixed(const std::string& heading) const;
  // Of a heading such as "r1". One that a prefixed column has taken may have another meaning.
  Column Plain(const std::string& heading, const std::set<Column>& taken) const;
  // Of a heading that Optuna or Dakota gives, such as "params_r1" or "obj_fn".
  absl::StatusOr<Column> Foreign(const std::string& heading) const;
  // Finds x[0] under Dakota's name for it, x_1.
  std::optional<int> FindDakotaVariable(const std::string& heading) const;

  NameIndex variables_;
  NameIndex metrics_;
};

std::string ColumnField(const std::string& heading);

}  // namespace natgrad::cli

// Trials as a CSV table. Every number reads back exactly, and no spreadsheet runs a cell.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/export.pb.h"
#include "natgrad/v1/session.pb.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// The name of each number or option of a point, in the order of the space: "r1", "x[0]" or
// "m[0][2]". A heading is such a name behind "params." or "gradient.".
std::vector<std::string> VariableNames(const v1::Spec& spec, const Params& point);

// The columns of a table. They depend on which metrics, constraints, derivatives and residuals its
// trials have, so every trial must be passed to MakeRoomFor before the first line is written.
class CsvLayout {
 public:
  // The spec must outlive the layout.
  static absl::StatusOr<CsvLayout> Create(const v1::Spec& spec, bool with_residuals);

  // The trial need not carry its residuals yet.
  void MakeRoomFor(const v1::Trial& trial);

  // From left to right.
  std::vector<v1::ExportColumn> Columns() const;

  // Neither has a line end.
  std::string Header() const;
  std::string Row(const v1::Trial& trial) const;

 private:
  CsvLayout(const v1::Spec& spec, bool with_residuals)
      : spec_(&spec), with_residuals_(with_residuals) {}

  std::vector<v1::ExportColumn> ListColumns(bool with_parameters) const;

  const v1::Spec* spec_;
  bool with_residuals_;
  bool has_rows_ = false;
  bool has_enqueued_ = false;
  bool has_stopped_ = false;
  bool has_measurements_ = false;
  Params sample_point_;     // Only the kinds and shapes of its values matter.
  Params sample_gradient_;  // The same, for each parameter that has a derivative in any trial.
  std::set<std::string> metric_names_;
  int constraint_count_ = 0;
  int residual_count_ = 0;
};

}  // namespace natgrad::server

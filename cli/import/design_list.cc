#include "cli/import/design_list.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "cli/flag_values.h"
#include "cli/import/row_reader.h"
#include "client/table/cell.h"
#include "server/spec/limits.h"

namespace natgrad::cli {
namespace {

// Names the flag --set in place of the column that the row reader has named.
absl::Status BlameSetting(const absl::Status& status, const std::vector<std::string>& variables) {
  const std::optional<FieldViolation> violation = ViolationOf(status);
  for (const std::string& name : variables) {
    if (violation && violation->field == ColumnField(name)) {
      return FieldError("--set " + name, violation->cause);
    }
  }
  return Within("--set", absl::Status(status.code(), status.message()));
}

}  // namespace

DesignList::DesignList(v1::Spec spec, server::SpaceCodec codec)
    : spec_(std::move(spec)),
      codec_(std::move(codec)),
      metrics_(DeclaredMetrics(spec_, codec_.space())) {}

absl::StatusOr<DesignList> DesignList::Create(const v1::Spec& spec) {
  NATGRAD_ASSIGN_OR_RETURN(auto codec, server::SpaceCodec::Create(spec));
  return DesignList(spec, std::move(codec));
}

absl::Status DesignList::AddRecord(TrialRecord record) {
  v1::Design design;
  design.mutable_params()->swap(*record.trial.mutable_params());
  return Add(std::move(design));
}

absl::Status DesignList::Add(v1::Design design) {
  if (std::ssize(designs_) == server::kMaxBatch) {
    return absl::InvalidArgumentError(
        absl::StrCat("is past the limit of ", server::kMaxBatch, " designs at a time"));
  }
  NATGRAD_RETURN_IF_ERROR(codec_.AdmitDesign(design.params()).status());
  designs_.push_back(std::move(design));
  return absl::OkStatus();
}

absl::Status DesignList::AddSettings(const std::vector<std::string>& settings) {
  const CsvColumns known(*this);
  std::vector<std::string> names;
  table::Row row;
  for (const std::string& text : settings) {
    NATGRAD_ASSIGN_OR_RETURN(const Setting setting, SplitSetting("--set", text));
    if (std::ranges::count(known.variables(), setting.name) == 0 &&
        std::ranges::count(known.variables(), setting.name + "[0]") > 0) {
      return FieldError("--set " + setting.name,
                        absl::StrCat("has several elements; set each one, as in --set ",
                                     table::Quoted(setting.name + "[0]=0.5")));
    }
    if (std::ranges::count(known.variables(), setting.name) == 0) {
      return FieldError("--set", absl::StrCat(table::Quoted(setting.name), " is unknown; ",
                                              Suggest(setting.name, known.variables())));
    }
    if (std::ranges::count(names, setting.name) > 0) {
      return FieldError("--set " + setting.name, "is given twice");
    }
    names.push_back(setting.name);
    row.cells.push_back(setting.value);
  }
  absl::StatusOr<RowReader> reader = RowReader::Create(known, names, *this);
  absl::Status status = reader.ok() ? reader->completeness() : reader.status();
  table::NumberReader numbers;
  if (status.ok()) status = reader->Add(row, numbers);
  return BlameSetting(status, known.variables());
}

}  // namespace natgrad::cli

#include "server/export/trial_csv.h"

#include <google/protobuf/util/time_util.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "server/export/trial_fields.h"
#include "server/spec/results/origin.h"

namespace natgrad::server {
namespace {

using Column = v1::ExportColumn;

// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
std::string TextCell(const std::string& text) {
  const bool like_formula = !text.empty() && absl::StrContains("=+-@' \t\r\n", text.front());
  return like_formula ? "'" + text : text;
}

std::string NumberCell(double number) {
  return std::isfinite(number) ? ExactNumberText(number) : TextCell(ExactNumberText(number));
}

std::string BooleanCell(bool value) { return value ? "true" : "false"; }

std::string TimeCell(const google::protobuf::Timestamp& time) {
  return google::protobuf::util::TimeUtil::ToString(time);
}

std::string ScalarCell(const v1::Value& value) {
  if (value.has_real()) return NumberCell(value.real());
  if (value.has_integer()) return absl::StrCat(value.integer());
  if (value.has_boolean()) return BooleanCell(value.boolean());
  if (!value.has_text()) return "null";
  // An option that a reader might take for no value, a number, a date, a boolean or null.
  static const LazyRE2 kAmbiguous = {R"((?is)|[\d.].*|(true|false|null|nan|inf|infinity)\s*)"};
  return RE2::FullMatch(value.text(), *kAmbiguous) ? "'" + value.text() : TextCell(value.text());
}

// Joins cells with commas, and quotes those that need it.
class CsvLine {
 public:
  void Add(const std::string& cell) {
    if (std::exchange(has_cells_, true)) text_ += ',';
    // Semicolons and tabs are quoted too, since a spreadsheet may take them for the separator.
    const auto is_special = [](char byte) {
      return byte == '"' || byte == ',' || byte == ';' || byte == '\t' || byte == '\r' ||
             byte == '\n';
    };
    const bool ends_in_space = !cell.empty() && absl::ascii_isspace(cell.back());
    if (ends_in_space || std::ranges::any_of(cell, is_special)) {
      absl::StrAppend(&text_, "\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
    } else {
      text_ += cell;
    }
  }

  // One cell for a scalar, and one for each element of an array.
  void AddValue(const v1::Value& value) {
    if (!HasElements(value)) return Add(ScalarCell(value));
    for (const double element : ElementsOf(value)) Add(NumberCell(element));
  }

  // The cells of the named value, or as many empty ones as `sample` would fill.
  void AddValueOrGap(const Params& values, const std::string& name, const v1::Value& sample) {
    if (const auto found = values.find(name); found != values.end()) return AddValue(found->second);
    AddNumbers({}, HasElements(sample) ? ElementsOf(sample).size() : 1);
  }

  // Exactly `width` cells. Those past the end of `numbers` are empty.
  void AddNumbers(const google::protobuf::RepeatedField<double>& numbers, int width) {
    for (int i = 0; i < width; ++i) Add(i < numbers.size() ? NumberCell(numbers[i]) : "");
  }

  std::string Take() { return std::move(text_); }

 private:
  std::string text_;
  bool has_cells_ = false;
};

// The parameter's own name for a scalar, and a name with indices for each element of an array.
std::vector<std::string> NamesWithin(const std::string& parameter, const v1::Value& value) {
  if (!HasElements(value)) return {parameter};
  const size_t row_length = RowLengthOf(value);
  std::vector<std::string> names(ElementsOf(value).size());
  for (size_t i = 0; i < names.size(); ++i) {
    names[i] = row_length == 0
                   ? absl::StrCat(parameter, "[", i, "]")
                   : absl::StrCat(parameter, "[", i / row_length, "][", i % row_length, "]");
  }
  return names;
}

// All but the name of the parameter's columns.
Column ColumnFor(const v1::Parameter& parameter, const v1::Value& sample) {
  Column column;
  if (parameter.has_choice() || parameter.has_ordinal()) {
    column.set_type(Column::TYPE_OPTION);
    for (const v1::Value& option :
         parameter.has_choice() ? parameter.choice().options() : parameter.ordinal().options()) {
      (*column.mutable_options())[ScalarCell(option)] = option;
    }
  } else {
    const bool is_real = sample.has_real() || sample.has_array();
    column.set_type(is_real ? Column::TYPE_REAL : Column::TYPE_INTEGER);
  }
  return column;
}

}  // namespace

std::vector<std::string> VariableNames(const v1::Spec& spec, const Params& point) {
  std::vector<std::string> names;
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto found = point.find(parameter.name());
    if (found == point.end()) continue;
    std::ranges::move(NamesWithin(parameter.name(), found->second), std::back_inserter(names));
  }
  return names;
}

absl::StatusOr<CsvLayout> CsvLayout::Create(const v1::Spec& spec, bool with_residuals) {
  NATGRAD_ASSIGN_OR_RETURN(const SpaceCodec codec, SpaceCodec::Create(spec));
  CsvLayout layout(spec, with_residuals);
  codec.EncodeAll(Point(codec.space().size()), layout.sample_point_);
  // A single objective has the column "value", even in a table without results.
  if (spec.objectives_size() > 1) {
    for (const v1::Objective& each : spec.objectives()) layout.metric_names_.insert(each.metric());
  }
  return layout;
}

void CsvLayout::MakeRoomFor(const v1::Trial& trial) {
  has_rows_ = true;
  has_enqueued_ = has_enqueued_ || trial.enqueued();
  has_stopped_ = has_stopped_ || trial.stopped_early();
  has_measurements_ = has_measurements_ || trial.has_last_measurement();
  for (const auto& [name, number] : trial.metrics()) metric_names_.insert(name);
  constraint_count_ = std::max(constraint_count_, trial.constraints_size());
  if (with_residuals_) residual_count_ = std::max(residual_count_, trial.residual_count());
  sample_gradient_.insert(trial.gradient().begin(), trial.gradient().end());
}

std::vector<Column> CsvLayout::Columns() const { return ListColumns(/*with_parameters=*/true); }

std::string CsvLayout::Header() const {
  CsvLine line;
  for (const Column& column : ListColumns(/*with_parameters=*/has_rows_)) line.Add(column.name());
  return line.Take();
}

// Row writes its cells in the same order.
std::vector<Column> CsvLayout::ListColumns(bool with_parameters) const {
  std::vector<Column> columns;
  const auto add = [&columns](const std::string& name, Column::Type type) {
    columns.emplace_back().set_name(name);
    columns.back().set_type(type);
  };
  add("id", Column::TYPE_INTEGER);
  add("state", Column::TYPE_TEXT);
  add("value", Column::TYPE_REAL);
  add("feasible", Column::TYPE_BOOLEAN);
  // It stands in front, where a reader sees it before the metrics that it qualifies.
  if (has_stopped_) add("stopped_early", Column::TYPE_BOOLEAN);
  for (const v1::Parameter& parameter : spec_->parameters()) {
    if (!with_parameters) break;
    const v1::Value& sample = sample_point_.at(parameter.name());
    const Column column = ColumnFor(parameter, sample);
    for (const std::string& name : NamesWithin(parameter.name(), sample)) {
      columns.emplace_back(column).set_name("params." + name);
    }
  }
  for (const std::string& name : metric_names_) add("metrics." + name, Column::TYPE_REAL);
  for (int i = 0; i < constraint_count_; ++i) {
    add(absl::StrCat("constraints[", i, "]"), Column::TYPE_REAL);
  }
  for (const std::string& name : VariableNames(*spec_, sample_gradient_)) {
    add("gradient." + name, Column::TYPE_REAL);
  }
  add("reason", Column::TYPE_TEXT);
  add("worker", Column::TYPE_TEXT);
  add("attempt", Column::TYPE_INTEGER);
  add("seed", Column::TYPE_INTEGER);
  add("imported", Column::TYPE_BOOLEAN);
  add("start_time", Column::TYPE_TIME);
  add("end_time", Column::TYPE_TIME);
  add("failure_kind", Column::TYPE_TEXT);
  if (spec_->noisy()) add("origin", Column::TYPE_TEXT);
  for (int i = 0; i < residual_count_; ++i) {
    add(absl::StrCat("residuals[", i, "]"), Column::TYPE_REAL);
  }
  if (has_measurements_) {
    add("last_measurement.step", Column::TYPE_REAL);
    add("last_measurement.value", Column::TYPE_REAL);
  }
  if (has_stopped_) add("estimated_value", Column::TYPE_REAL);
  if (has_enqueued_) add("enqueued", Column::TYPE_BOOLEAN);
  return columns;
}

std::string CsvLayout::Row(const v1::Trial& trial) const {
  CsvLine line;
  line.Add(absl::StrCat(trial.id()));
  line.Add(TrialStateName(trial.state()));
  line.Add(trial.has_value() ? NumberCell(trial.value()) : "");
  line.Add(BooleanCell(trial.feasible()));
  if (has_stopped_) line.Add(BooleanCell(trial.stopped_early()));
  for (const v1::Parameter& parameter : spec_->parameters()) {
    line.AddValueOrGap(trial.params(), parameter.name(), sample_point_.at(parameter.name()));
  }
  for (const std::string& name : metric_names_) {
    const auto metric = trial.metrics().find(name);
    line.Add(metric == trial.metrics().end() ? "" : NumberCell(metric->second));
  }
  line.AddNumbers(trial.constraints(), constraint_count_);
  for (const v1::Parameter& parameter : spec_->parameters()) {
    const std::string& name = parameter.name();
    if (!sample_gradient_.contains(name)) continue;
    line.AddValueOrGap(trial.gradient(), name, sample_gradient_.at(name));
  }
  line.Add(TextCell(trial.reason()));
  line.Add(TextCell(trial.worker()));
  line.Add(absl::StrCat(trial.attempt()));
  line.Add(absl::StrCat(trial.seed()));
  line.Add(BooleanCell(trial.imported()));
  line.Add(trial.has_start_time() ? TimeCell(trial.start_time()) : "");
  line.Add(trial.has_end_time() ? TimeCell(trial.end_time()) : "");
  line.Add(FailureKindName(trial.failure_kind()));
  if (spec_->noisy()) line.Add(TextCell(OriginOfCopy(trial)));
  line.AddNumbers(trial.residuals(), residual_count_);
  if (has_measurements_) {
    line.Add(trial.has_last_measurement() ? NumberCell(trial.last_measurement().step()) : "");
    line.Add(trial.has_last_measurement() ? NumberCell(trial.last_measurement().value()) : "");
  }
  if (has_stopped_)
    line.Add(trial.has_estimated_value() ? NumberCell(trial.estimated_value()) : "");
  if (has_enqueued_) line.Add(BooleanCell(trial.enqueued()));
  return line.Take();
}

}  // namespace natgrad::server

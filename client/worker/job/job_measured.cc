// Reads the measurements that a job file names, and their weights.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "client/table/cell.h"
#include "client/table/column.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

constexpr size_t kMaxMeasuredBytes = 64 << 20;
constexpr int kMaxMeasurements = 100'000;  // The server's limit on residuals.

// The CSV file of measurements. Its errors are recorded at the job file's entry for the column.
struct MeasuredTable {
  // Returns the cells below `heading`, or none after an error.
  std::vector<table::NumberCell> Column(const Entry& heading) const {
    std::istringstream input(text);
    auto cells = table::ReadColumnWithGaps(input, name, heading.Text());
    if (!cells.ok()) heading.Fail(std::string(cells.status().message()));
    return std::move(cells).value_or(std::vector<table::NumberCell>());
  }

  void Refuse(const Entry& heading, const table::NumberCell& cell, const char* rule) const {
    heading.Fail(absl::StrCat(
        name, ":", cell.line, ": column ", table::Quoted(heading.Text()),
        std::isnan(cell.number) ? " is empty" : " is " + NumberText(cell.number), "; ", rule));
  }

  std::string name;
  std::string text;
};

// Sets the residuals' factors to 1 / sigma or sqrt(weight). The entry names a column, or gives one
// number for all rows.
void Weigh(const Entry& entry, const MeasuredTable& data, std::vector<double>& factors) {
  const bool is_sigma = entry.key() == "sigma";
  const bool is_column = entry.type() == Entry::Type::kText;
  const char* rule = is_sigma ? "must be a positive number" : "must be zero or a positive number";
  const std::vector<table::NumberCell> cells =
      is_column ? data.Column(entry)
                : std::vector(factors.size(), table::NumberCell{.number = entry.Number()});
  if (cells.size() != factors.size()) return entry.Fail("must have a row for each measurement");
  for (size_t i = 0; i < cells.size(); ++i) {
    if (factors[i] == 0) continue;
    const double number = cells[i].number;
    factors[i] = is_sigma ? 1 / number : std::sqrt(number);
    if (number >= 0 && std::isfinite(number) && std::isfinite(factors[i])) continue;
    return is_column ? data.Refuse(entry, cells[i], rule) : entry.Fail(rule);
  }
}

}  // namespace

Measurements ReadMeasurements(const Entry& section, const std::filesystem::path& job_folder) {
  section.Allow({"file", "column", "sigma", "weight"});
  const Entry file = section["file"];
  const Entry column = section["column"];
  const absl::StatusOr<std::string> text = ReadFile(job_folder / file.Text(), kMaxMeasuredBytes);
  if (!text.ok()) file.Fail(std::string(text.status().message()));
  const MeasuredTable data{file.Text(), text.value_or("")};

  Measurements measured{.file = data.name};
  for (const table::NumberCell& cell : data.Column(column)) {
    if (std::isinf(cell.number)) data.Refuse(column, cell, "must be finite, or empty");
    const bool is_gap = std::isnan(cell.number);
    measured.values.push_back(is_gap ? 0 : cell.number);
    measured.factors.push_back(is_gap ? 0 : 1);
  }
  if (section["sigma"] && section["weight"]) section.Fail("takes only one of sigma and weight");
  for (const char* key : {"sigma", "weight"}) {
    if (const Entry entry = section[key]) Weigh(entry, data, measured.factors);
  }
  const auto used = std::ranges::count_if(measured.factors, [](double x) { return x != 0; });
  if (used == 0 || used > kMaxMeasurements) {
    section.Fail(absl::StrCat(data.name, " has ", used, " measurements; it must have from 1 to ",
                              kMaxMeasurements));
  }
  return measured;
}

}  // namespace natgrad::worker

// Gives access to a simulation's standard output and files, and reads numbers from them.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "client/worker/output/any_number.h"
#include "client/worker/output/csv_column.h"
#include "client/worker/output/json_path.h"
#include "client/worker/output/number_pattern.h"
#include "client/worker/output/text_pattern.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {

// A path in the trial's folder. Unset means standard output.
using OutputFile = std::optional<std::filesystem::path>;

// Where a number, or a list of them, is found.
struct Source {
  std::variant<AnyNumber, NumberPattern, JsonPath, CsvColumn> place;
  OutputFile file;
};

// What one simulation wrote. Each file is read once, and parsed as JSON once.
class Outputs {
 public:
  // Given a file and its content, returns the part that the simulation wrote.
  using NewPart = std::function<absl::StatusOr<Tail>(const std::filesystem::path&, Tail)>;

  Outputs(Tail standard_output, std::filesystem::path folder, NewPart new_part = nullptr);

  absl::StatusOr<const Tail*> Text(const OutputFile& file);
  absl::StatusOr<const Json*> AsJson(const OutputFile& file);

  // Reads one number: a pattern's last match, a column's last row, or a JSON path's value.
  absl::StatusOr<double> Number(const Source& source);
  // Reads a list: every match, row or element. Of a JSON object, reads the members `keys`.
  absl::StatusOr<std::vector<double>> Numbers(const Source& source,
                                              const std::vector<std::string>& keys = {});

 private:
  // The text of a file that numbers are read from.
  absl::StatusOr<const Tail*> TextOfNumbers(const OutputFile& file);
  absl::StatusOr<const Json*> Find(const JsonPath& path, const OutputFile& file);

  std::filesystem::path folder_;
  NewPart new_part_;
  std::map<OutputFile, Tail> texts_;
  std::map<OutputFile, Json> jsons_;
};

}  // namespace natgrad::worker

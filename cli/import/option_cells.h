// Matches the text of a table's cell to an option of a choice or an ordinal.
#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "client/table/number_reader.h"
#include "natgrad/v1/space.pb.h"

namespace natgrad::cli {

// The options of a choice or an ordinal. Empty for any other parameter.
inline const auto& OptionsOf(const v1::Parameter& parameter) {
  return parameter.has_choice() ? parameter.choice().options() : parameter.ordinal().options();
}

// Finds the option of a choice or ordinal that a cell means. An apostrophe in front makes it text;
// without one, a number, boolean or null comes before a text that looks the same.
class OptionCells {
 public:
  explicit OptionCells(const v1::Parameter& parameter);

  bool empty() const { return exact_.empty(); }
  absl::StatusOr<v1::Value> Find(const std::string& cell, table::NumberReader& numbers) const;

 private:
  // The option of which `number` is a rounded form. Null unless there is exactly one.
  const v1::Value* RoundedTo(double number) const;

  std::string listed_;  // The options, as an error names them.
  absl::flat_hash_map<std::string, v1::Value> exact_;
  absl::flat_hash_map<double, v1::Value> numbers_;
  // Keyed in lower case and without padding. An empty v1::Value marks a key of two options.
  absl::flat_hash_map<std::string, v1::Value> loose_;
};

}  // namespace natgrad::cli

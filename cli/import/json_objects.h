// Splits a JSON file of any size into its objects.
#pragma once

#include <cstdint>
#include <istream>
#include <string>

#include "absl/status/statusor.h"

namespace natgrad::cli {

// Reads the top-level objects of a file, holding only one at a time. They may follow each other, as
// in JSON Lines, or stand in an array. Each may take any number of lines.
class JsonObjects {
 public:
  explicit JsonObjects(std::istream& input) : input_(input.rdbuf()) {}

  // Reads the text of the next object, which is left for a parser to check. False at the end. An
  // error names no place; see line().
  absl::StatusOr<bool> Next(std::string& text);

  // The line on which the last object or error begins, counting from 1.
  int64_t line() const { return object_line_; }

 private:
  absl::Status ReadObject(std::string& text);
  int Take();

  std::streambuf* input_;
  int64_t line_ = 1;
  int64_t object_line_ = 1;
  bool in_array_ = false;
};

}  // namespace natgrad::cli

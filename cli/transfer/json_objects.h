#pragma once

#include <cstdint>
#include <istream>
#include <string>

#include "absl/status/statusor.h"

namespace natgrad::cli {

// Cuts a file into its JSON objects without holding more than one. They follow each other, as in
// JSON Lines, or stand in an array. Each may take any number of lines.
class JsonObjects {
 public:
  explicit JsonObjects(std::istream& input) : input_(input.rdbuf()) {}

  // Reads the text of the next object, which is left for a parser to check. False at the end. The
  // error is a bare cause.
  absl::StatusOr<bool> Next(std::string& text);

  // Where the last object or error begins, counting from 1.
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

// Compiles a job file's regular expressions, and searches an output for text.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/process/files.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace natgrad::worker {

// Compiles a pattern of a job file, in which ^ and $ match at every line. It matches bytes, so an
// output need not be UTF-8.
absl::StatusOr<std::shared_ptr<const re2::RE2>> CompilePattern(const std::string& pattern);

// A pattern for text in a simulator's output, such as an error message.
class TextPattern {
 public:
  static absl::StatusOr<TextPattern> Create(const std::string& pattern);

  // Returns the first match, shortened for quoting in a message, or nothing.
  std::optional<std::string> Find(const Tail& output) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace natgrad::worker

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/worker/files.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace natgrad::worker {

// Also reads Fortran's 1.5D+03 and 1.5+103, NaN and the infinities.
absl::StatusOr<double> ParseNumber(absl::string_view text);

// Whether some text, such as an error message, is in a simulator's output.
class TextPattern {
 public:
  // `pattern` is RE2. ^ and $ match at every line.
  static absl::StatusOr<TextPattern> Create(const std::string& pattern);

  // The start of the first match.
  std::optional<std::string> Find(const Tail& output) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

// Finds numbers in a simulator's output.
class NumberPattern {
 public:
  // Any number that is not part of a word.
  NumberPattern();

  // `pattern` is RE2 with one group, around the number. ^ and $ match at every line.
  static absl::StatusOr<NumberPattern> Create(const std::string& pattern);

  // The last match.
  absl::StatusOr<double> Find(const Tail& output) const;
  absl::StatusOr<std::vector<double>> FindAll(const Tail& output) const;

 private:
  // Visits the group of each match. An error says that there is none.
  absl::Status Scan(const Tail& output, absl::FunctionRef<void(absl::string_view)> visit) const;
  explicit NumberPattern(const std::string& pattern);

  std::shared_ptr<const re2::RE2> regex_;
  std::string missing_;
};

}  // namespace natgrad::worker

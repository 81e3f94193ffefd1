#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/worker/files.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace natgrad::worker {

// Finds one number in a simulator's output: the last match of a pattern.
class NumberPattern {
 public:
  // Any number that is not part of a word.
  NumberPattern();

  // `pattern` is RE2 with one group, around the number. ^ and $ match at every line.
  static absl::StatusOr<NumberPattern> Create(const std::string& pattern);

  absl::StatusOr<double> Find(const Tail& output) const;

 private:
  explicit NumberPattern(const std::string& pattern);

  std::shared_ptr<const re2::RE2> regex_;
  std::string missing_;
};

}  // namespace natgrad::worker

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/worker/files.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace natgrad::worker {

// Finds numbers in a simulator's output by a pattern of the job file.
//
// People write patterns for the numbers that they have seen, such as 'loss = ([\d.]+)'. Two rules
// keep such a pattern from giving a wrong number. "loss = nan" and "loss = -2" match too, so an
// earlier line does not stand in for them. And of "loss = 1.5e-05" the whole number is read, not
// just 1.5.
class NumberPattern {
 public:
  // `pattern` is RE2 with one group, around the number. ^ and $ match at every line.
  static absl::StatusOr<NumberPattern> Create(const std::string& pattern);

  // The last match.
  absl::StatusOr<double> Find(const Tail& output) const;
  absl::StatusOr<std::vector<double>> FindAll(const Tail& output) const;

 private:
  // Visits the text of each number. An error says that there is none.
  absl::Status Scan(const Tail& output, absl::FunctionRef<void(absl::string_view)> visit) const;

  std::string pattern_;
  std::shared_ptr<const re2::RE2> regex_;
  // The pattern with "nan", "None", a negative number and the like in place of its group.
  std::shared_ptr<const re2::RE2> unforeseen_;
  // Whether the pattern itself says where the number starts or ends, even among digits.
  bool fixes_start_ = false;
  bool fixes_end_ = false;
};

}  // namespace natgrad::worker

// Reads a simulator's numbers with the regular expressions of a job file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/worker/output/captured_number.h"
#include "client/worker/process/files.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace natgrad::worker {

// Finds numbers in a simulator's output by a pattern of the job file.
//
// People write patterns for the numbers that they have seen, such as 'loss = ([\d.]+)'. Two rules
// keep such a pattern from giving a wrong number. "loss = nan" and "loss = -2" match too, so an
// earlier line does not stand in for them. And a fragment of a number, such as the 1.5 of
// "loss = 1.5e-05", never counts.
class NumberPattern {
 public:
  // `pattern` is RE2 with one group, around the number. ^ and $ match at every line.
  static absl::StatusOr<NumberPattern> Create(const std::string& pattern);

  // Returns the number of the last match.
  absl::StatusOr<double> Find(const Tail& output) const;
  absl::StatusOr<std::vector<double>> FindAll(const Tail& output) const;

 private:
  using Visitor = absl::FunctionRef<void(const absl::StatusOr<double>&)>;

  // Calls `visit` for each number in order. Returns an error if there is none.
  absl::Status Scan(const Tail& output, Visitor visit) const;
  // Reads a `word` of `text` that `unforeseen_` captured. Returns nothing if the word's line is
  // about another quantity. `matched` is the latest number that the user's own pattern captured, if
  // any.
  std::optional<absl::StatusOr<double>> ReadUnforeseen(absl::string_view text,
                                                       absl::string_view word,
                                                       absl::string_view matched) const;

  std::string pattern_;
  std::shared_ptr<const re2::RE2> regex_;
  // The user's pattern with its group replaced by values that its author may not have foreseen:
  // "nan", "None", a negative number and the like.
  std::shared_ptr<const re2::RE2> unforeseen_;
  // The group alone.
  std::shared_ptr<const re2::RE2> group_;
  GroupEdges edges_;
  // Whether a word or "=" stands beside the group.
  bool labelled_ = false;
};

}  // namespace natgrad::worker

// Reads and checks the options that a user gave to an algorithm.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/problem.h"

namespace natgrad {

// Formats a user's text for an error message: truncated, escaped and in quotes.
std::string QuotedOption(const std::string& text);

// Each method returns nothing if its option is absent or invalid, so that an algorithm's factory
// can take its default and carry on. The registry asks for the first error at the end.
//
//   const double step_size = options.Number("step_size", 1e-6, 10).value_or(0.5);
//
// Finish refuses any option that nothing asked for, so a factory must read all of its options on
// every path.
class OptionReader {
 public:
  // `options` must outlive the reader.
  explicit OptionReader(const Options& options) : options_(options) {}

  // Ranges include both ends.
  std::optional<double> Number(const std::string& name, double least, double greatest);
  std::optional<int64_t> WholeNumber(const std::string& name, int64_t least, int64_t greatest);
  std::optional<bool> Flag(const std::string& name);
  std::optional<std::string> OneOf(const std::string& name, const std::vector<std::string>& words);

  // Reads a list of 1 to `max_lists` lists, each with `least` to `greatest` names. A single name in
  // place of an inner list counts as a list of one.
  std::optional<std::vector<std::vector<std::string>>> NameLists(const std::string& name,
                                                                 int max_lists, int least,
                                                                 int greatest);

  // Whether the option was given, even with an invalid value.
  bool Has(const std::string& name) const { return options_.contains(name); }

  // The first invalid value so far. A factory returns it before checking options against each
  // other, since a default in place of that value could give a misleading error.
  const absl::Status& first_error() const { return first_error_; }

  // Returns the error of the first invalid value, or else of an unknown option. An error names the
  // field "options.NAME".
  absl::Status Finish() const;

 private:
  template <typename T, typename Predicate>
  std::optional<T> Read(const std::string& name, const std::string& rule, Predicate obeys);

  const Options& options_;
  std::set<std::string> known_;
  absl::Status first_error_;
};

}  // namespace natgrad

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/problem.h"

namespace natgrad {

// For a message: in quotes, escaped and cut short.
std::string QuotedOption(const std::string& text);

// Reads options by name. An option that is absent or wrong reads as nothing, so a factory takes its
// default and carries on; the registry asks for the first error at the end:
//
//   const double step_size = options.Number("step_size", 1e-6, 10).value_or(0.5);
//
// Asking for a name is what makes it known, so read every option on every path.
class OptionReader {
 public:
  // `options` outlives the reader.
  explicit OptionReader(const Options& options) : options_(options) {}

  // Ranges include both ends.
  std::optional<double> Number(const std::string& name, double least, double greatest);
  std::optional<int64_t> WholeNumber(const std::string& name, int64_t least, int64_t greatest);
  std::optional<bool> Flag(const std::string& name);
  std::optional<std::string> OneOf(const std::string& name, const std::vector<std::string>& words);

  // From 1 to `max_lists` lists, each of `least` to `greatest` texts. A lone text is a list of one.
  std::optional<std::vector<std::vector<std::string>>> NameLists(const std::string& name,
                                                                 int max_lists, int least,
                                                                 int greatest);

  // Whether it was given, rightly or not.
  bool Has(const std::string& name) const { return options_.contains(name); }

  // For a factory that checks options against each other, which a wrong value would mislead.
  const absl::Status& first_error() const { return first_error_; }

  // The first wrong value, or else an option that nothing asked for. Errors name "options.NAME".
  absl::Status Finish() const;

 private:
  template <typename T, typename Predicate>
  std::optional<T> Read(const std::string& name, const std::string& rule, Predicate obeys);

  const Options& options_;
  std::set<std::string> known_;
  absl::Status first_error_;
};

}  // namespace natgrad

// Named formulas of parameters, of metrics and of each other.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formula/formula.h"

namespace natgrad {

class ParameterNames;

inline constexpr int kMaxDerivedValues = 1'000;
// The metrics that all derived values together may use.
inline constexpr int kMaxDerivedMetrics = 1'000;
// The longest chain of derived values in which each uses the next.
inline constexpr int kMaxDerivedDepth = 32;

// A formula's inputs are the numbers of a point, followed by the metrics of metric_names(). A
// derived value that it uses is written out in it, so the entries can be evaluated in any order.
class DerivedValues {
 public:
  struct Entry {
    std::string name;
    Formula formula;
    bool of_parameters = false;  // Whether the formula needs no metric.
  };

  // Errors name fields such as `derived["area"]`.
  static absl::StatusOr<DerivedValues> Create(const ParameterNames& parameters,
                                              const std::map<std::string, std::string>& texts);

  bool empty() const { return entries_.empty(); }

  // In the order of their names.
  const std::vector<Entry>& entries() const { return entries_; }

  // Returns null if no derived value has this name.
  const Entry* Find(std::string_view name) const;

  // Every name in the formulas that is neither a parameter nor a derived value.
  const std::vector<std::string>& metric_names() const { return metric_names_; }

 private:
  std::vector<Entry> entries_;
  std::vector<std::string> metric_names_;
};

}  // namespace natgrad

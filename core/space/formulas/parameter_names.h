// What the name of a parameter stands for in a formula.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/formula/formula.h"
#include "core/space/space.h"

namespace natgrad {

class DerivedValues;

class ParameterNames {
 public:
  explicit ParameterNames(Space box);

  // The number of inputs that the parameters take, which is the length of a point.
  int size() const { return box_.size(); }

  bool Contains(std::string_view name) const { return parameters_.contains(std::string(name)); }

  // Returns nothing if no parameter has this name.
  std::optional<FormulaInput> Find(std::string_view name) const;

  // The names that a rule or a condition may use: the parameters, and the derived values that need
  // no metric. The lookup refers to this object and to `derived`.
  NameLookup WithoutMetrics(const DerivedValues& derived) const;

 private:
  // Returns the first parameter that has this text among its options, or null.
  const Parameter* FindOwnerOfOption(const std::string& text) const;

  // The names that WithoutMetrics accepts.
  std::vector<std::string> UsableNames(const DerivedValues& derived) const;

  Space box_;
  absl::flat_hash_map<std::string, int> parameters_;
};

}  // namespace natgrad

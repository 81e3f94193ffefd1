#include "core/boolean/sngd/statistics.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad {
namespace {

using MonomialSet = std::set<Monomial, decltype(&MonomialBefore)>;

// Turns the variables' names in an option into spins.
class SpinNames {
 public:
  explicit SpinNames(const Space& space) : example_(space.VariableName(0)) {
    int spin = 0;
    for (int position = 0; position < space.size(); ++position) {
      spins_[space.VariableName(position)] = space.variable(position).fixed() ? kFixed : spin++;
    }
  }

  absl::StatusOr<Monomial> ProductOf(const std::vector<std::string>& names) const {
    Monomial monomial;
    for (const std::string& name : names) {
      const auto found = spins_.find(name);
      if (found == spins_.end()) {
        return absl::InvalidArgumentError(
            absl::StrCat(QuotedOption(name), " is not a variable; they have names such as ",
                         QuotedOption(example_)));
      }
      if (std::ranges::count(names, name) > 1) {
        return absl::InvalidArgumentError(absl::StrCat("names ", QuotedOption(name), " twice"));
      }
      if (found->second != kFixed) monomial.push_back(found->second);
    }
    std::ranges::sort(monomial);
    return monomial;
  }

 private:
  static constexpr int kFixed = -1;

  std::string example_;
  absl::flat_hash_map<std::string, int> spins_;
};

}  // namespace

std::vector<Monomial> SingleSpins(int size) {
  std::vector<Monomial> singles(size);
  for (int spin = 0; spin < size; ++spin) singles[spin] = {spin};
  return singles;
}

std::optional<std::vector<Monomial>> WithDivisors(std::span<const Monomial> monomials, int limit) {
  MonomialSet closed(MonomialBefore);
  for (std::vector<Monomial> open(monomials.begin(), monomials.end()); !open.empty();) {
    const Monomial monomial = std::move(open.back());
    open.pop_back();
    if (monomial.empty() || !closed.insert(monomial).second) continue;
    if (std::ssize(closed) > limit) return std::nullopt;
    for (const int spin : monomial) open.push_back(Multiply(monomial, {spin}));
  }
  return std::vector(closed.begin(), closed.end());
}

absl::StatusOr<std::vector<Monomial>> ReadStatistics(const Space& space,
                                                     std::optional<bool> hierarchical,
                                                     OptionReader& options) {
  const auto monomials = options.NameLists("monomials", kMaxGivenStatistics, 1, kMaxGivenOrder);
  const auto edges = options.NameLists("graph", kMaxGivenStatistics, 2, 2);
  if (!monomials && !edges) return std::vector<Monomial>();
  if (monomials && edges) return FieldError("options.graph", "excludes the option monomials");
  const std::string field = edges ? "options.graph" : "options.monomials";

  const SpinNames names(space);
  MonomialSet given(MonomialBefore);
  std::vector<bool> covered(space.free_variables().size());
  for (int index = 0; const std::vector<std::string>& list : edges ? *edges : *monomials) {
    const absl::StatusOr<Monomial> monomial = names.ProductOf(list);
    NATGRAD_RETURN_IF_ERROR(Within(absl::StrCat(field, "[", index++, "]"), monomial.status()));
    for (const int spin : *monomial) covered[spin] = true;
    if (!monomial->empty()) given.insert(*monomial);
  }
  for (int spin = 0; spin < std::ssize(covered); ++spin) {
    if (!covered[spin]) given.insert({spin});
  }

  std::optional statistics = std::vector(given.begin(), given.end());
  if (hierarchical.value_or(edges.has_value())) {
    statistics = WithDivisors(*statistics, kMaxGivenStatistics);
  }
  if (!statistics || std::ssize(*statistics) > kMaxGivenStatistics) {
    return FieldError(field, absl::StrCat("makes a model of more than ", kMaxGivenStatistics,
                                          " monomials, with those that are added to it"));
  }
  return *std::move(statistics);
}

}  // namespace natgrad

#include "core/space/formulas/dependence_order.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad {
namespace {

// A depth-first search, whose recursion the limit on the depth also bounds.
class DependenceSearch {
 public:
  DependenceSearch(const std::vector<Dependent>& dependents, int max_depth)
      : dependents_(dependents), max_depth_(max_depth), depths_(dependents.size()) {}

  const std::vector<int>& order() const { return order_; }

  absl::Status Visit(int index) {
    if (std::ranges::find(path_, index) != path_.end()) return Cycle(index);
    if (std::ssize(path_) + std::max(depths_[index], 1) > max_depth_) {
      return FieldError(dependents_[path_.front()].field,
                        absl::StrCat("is nested more than ", max_depth_, " deep"));
    }
    if (depths_[index] > 0) return absl::OkStatus();
    path_.push_back(index);
    int deepest = 0;
    for (const int used : dependents_[index].uses) {
      NATGRAD_RETURN_IF_ERROR(Visit(used));
      deepest = std::max(deepest, depths_[used]);
    }
    path_.pop_back();
    depths_[index] = deepest + 1;
    order_.push_back(index);
    return absl::OkStatus();
  }

 private:
  absl::Status Cycle(int index) const {
    std::string cause = "depends on itself: ";
    for (auto step = std::ranges::find(path_, index); step != path_.end(); ++step) {
      absl::StrAppend(&cause, dependents_[*step].name, " -> ");
    }
    return FieldError(dependents_[index].field, cause + dependents_[index].name);
  }

  const std::vector<Dependent>& dependents_;
  const int max_depth_;
  std::vector<int> depths_;  // The longest chain from each dependent, or 0 until it is in order_.
  std::vector<int> path_;
  std::vector<int> order_;
};

}  // namespace

absl::StatusOr<std::vector<int>> DependenceOrder(const std::vector<Dependent>& dependents,
                                                 int max_depth) {
  DependenceSearch search(dependents, max_depth);
  for (int i = 0; i < std::ssize(dependents); ++i) NATGRAD_RETURN_IF_ERROR(search.Visit(i));
  return search.order();
}

}  // namespace natgrad

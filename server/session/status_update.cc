#include "server/session/status_update.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/spec/proto_time.h"
#include "server/spec/spec.h"

namespace natgrad::server {
namespace {

constexpr std::array kLimitPaths = {"budget.max_evaluations", "budget.target",
                                    "budget.max_duration", "budget.max_stall"};
constexpr std::string_view kLabelPrefix = "labels.";

std::vector<std::string> PathsToUpdate(const v1::UpdateSessionRequest& request) {
  const auto& named = request.update_mask().paths();
  if (!named.empty()) return {named.begin(), named.end()};
  std::vector<std::string> paths;
  const v1::Budget& budget = request.session().budget();
  if (request.session().paused()) paths.emplace_back("paused");
  if (budget.has_max_evaluations()) paths.emplace_back("budget.max_evaluations");
  if (budget.has_target()) paths.emplace_back("budget.target");
  if (budget.has_max_duration()) paths.emplace_back("budget.max_duration");
  if (budget.has_max_stall()) paths.emplace_back("budget.max_stall");
  for (const auto& [key, value] : request.session().labels()) {
    paths.push_back(std::string(kLabelPrefix) + key);
  }
  std::ranges::sort(paths);  // The labels come in no fixed order.
  return paths;
}

void CopyLimit(const std::string& path, const v1::Budget& from, v1::Budget& to) {
  if (path == "budget.max_evaluations") {
    from.has_max_evaluations() ? to.set_max_evaluations(from.max_evaluations())
                               : to.clear_max_evaluations();
  } else if (path == "budget.target") {
    from.has_target() ? to.set_target(from.target()) : to.clear_target();
  } else if (path == "budget.max_stall") {
    from.has_max_stall() ? to.set_max_stall(from.max_stall()) : to.clear_max_stall();
  } else {
    to.clear_max_duration();
    if (from.has_max_duration()) *to.mutable_max_duration() = from.max_duration();
  }
}

void CopyLabel(const std::string& key, const v1::Session& from, storage::SessionStatus& to) {
  if (const auto label = from.labels().find(key); label != from.labels().end()) {
    (*to.mutable_labels())[key] = label->second;
  } else {
    to.mutable_labels()->erase(key);
  }
}

// Storage format 1 did not keep the declared budget. A current limit above the one that is declared
// now was most likely raised by hand, so that limit's declaration counts as unchanged.
v1::Budget GuessLastDeclared(v1::Budget current, const v1::Budget& declared) {
  if (declared.has_max_evaluations() && current.max_evaluations() > declared.max_evaluations()) {
    CopyLimit("budget.max_evaluations", declared, current);
  }
  if (declared.has_max_duration() &&
      FromProto(current.max_duration()) > FromProto(declared.max_duration())) {
    CopyLimit("budget.max_duration", declared, current);
  }
  return current;
}

// Applies only those limits that differ from the last declaration, so that a limit which was
// changed by hand stands until the job's own is edited.
void DeclareBudget(const v1::Budget& declared, storage::SessionStatus& status) {
  const v1::Budget last = status.has_declared_budget()
                              ? status.declared_budget()
                              : GuessLastDeclared(status.budget(), declared);
  for (const char* path : kLimitPaths) {
    v1::Budget edited = last;
    CopyLimit(path, declared, edited);
    if (!google::protobuf::util::MessageDifferencer::Equals(edited, last)) {
      CopyLimit(path, declared, *status.mutable_budget());
    }
  }
  *status.mutable_declared_budget() = declared;
}

}  // namespace

absl::StatusOr<storage::SessionStatus> ApplyUpdate(const Goal& goal, storage::SessionStatus status,
                                                   const v1::UpdateSessionRequest& request) {
  const size_t objectives = goal.objectives().size();
  const v1::Budget& from = request.session().budget();
  v1::Budget& to = *status.mutable_budget();
  for (const std::string& path : PathsToUpdate(request)) {
    if (path == "paused") {
      status.set_paused(request.session().paused());
      status.clear_unfinished_fork_of();
    } else if (path == "budget") {
      to = from;
    } else if (std::ranges::count(kLimitPaths, path) > 0) {
      CopyLimit(path, from, to);
    } else if (path == "declared_budget") {
      const v1::Budget& declared = request.session().declared_budget();
      NATGRAD_RETURN_IF_ERROR(Within("session.budget", CheckBudget(declared, objectives)));
      DeclareBudget(declared, status);
    } else if (path == "labels") {
      *status.mutable_labels() = request.session().labels();
    } else if (path.starts_with(kLabelPrefix)) {
      CopyLabel(path.substr(kLabelPrefix.size()), request.session(), status);
    } else if (path == "function") {
      NATGRAD_RETURN_IF_ERROR(CheckFunction(request.session().function()));
      status.clear_function();
      if (request.session().has_function()) {
        *status.mutable_function() = request.session().function();
      }
    } else {
      return FieldError(
          "update_mask",
          absl::StrCat("names \"", path, "\"; only paused, function, declared_budget, ",
                       "labels, labels.KEY, budget and its fields can be updated"));
    }
  }
  NATGRAD_RETURN_IF_ERROR(Within("session.budget", CheckBudget(to, objectives)));
  NATGRAD_RETURN_IF_ERROR(CheckLabels(status.labels()));
  return status;
}

}  // namespace natgrad::server

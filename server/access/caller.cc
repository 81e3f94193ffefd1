#include "server/access/caller.h"

#include "absl/strings/str_cat.h"

namespace natgrad::server {

absl::Status Caller::Allows(const v1::UpdateSessionRequest& request) const {
  const auto& paths = request.update_mask().paths();
  // A worker may pause a session, as it does when every trial fails.
  const bool spares_budget =
      paths.empty() ? !request.session().has_budget() : paths.size() == 1 && paths[0] == "paused";
  const bool only_pauses = spares_budget && request.session().paused();
  // A worker may also record which simulator gives the results.
  const bool only_records = paths.size() == 1 && paths[0] == "function";
  if (only_pauses || only_records || role == Role::kAdmin) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("changing a budget or ending a pause needs the role admin, and the token has ",
                   NameOf(role)));
}

}  // namespace natgrad::server

#include "server/access/caller.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"

namespace natgrad::server {
namespace {

// A worker may pause a session, as it does when every trial fails. It may also change the labels,
// and record which simulator gives the results.
bool WorkerMayUpdate(const v1::UpdateSessionRequest& request) {
  const v1::Session& session = request.session();
  const auto& paths = request.update_mask().paths();
  if (paths.empty()) {
    return !session.has_budget() && (session.paused() || !session.labels().empty());
  }
  return std::ranges::all_of(paths, [&session](const std::string& path) {
    if (path == "paused") return session.paused();
    return path == "function" || path == "labels" || path.starts_with("labels.");
  });
}

}  // namespace

absl::Status Caller::Allows(const v1::UpdateSessionRequest& request) const {
  if (role == Role::kAdmin || WorkerMayUpdate(request)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("changing a budget or ending a pause needs the role admin, and the token has ",
                   NameOf(role)));
}

}  // namespace natgrad::server

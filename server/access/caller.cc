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

v1::Caller Caller::Describe() const {
  v1::Caller view;
  view.set_project(project->name);
  switch (role) {
    case Role::kReader:
      view.set_role(v1::ROLE_READER);
      break;
    case Role::kWorker:
      view.set_role(v1::ROLE_WORKER);
      break;
    case Role::kAdmin:
      view.set_role(v1::ROLE_ADMIN);
      break;
  }
  if (token_line > 0) view.set_name(absl::StrCat("token on line ", token_line));
  return view;
}

absl::Status Caller::Allows(const v1::UpdateSessionRequest& request) const {
  if (role == Role::kAdmin || WorkerMayUpdate(request)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("changing a budget or ending a pause needs the role admin, and the token has ",
                   NameOf(role)));
}

}  // namespace natgrad::server

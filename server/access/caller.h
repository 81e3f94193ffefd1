// Who is calling, as the gate has established it.
#pragma once

#include "absl/status/status.h"
#include "server/access/projects.h"
#include "server/access/role.h"

namespace natgrad::server {

// An admitted caller: the project and the role that its token grants.
struct Caller {
  Service& service() const { return project->service; }

  // The project that the caller's backups cover, or nullopt for all projects.
  std::optional<std::string> scope() const {
    return is_operator ? std::nullopt : std::optional(project->name);
  }

  // Checks the permissions that depend on a request's contents. The gate has checked the method.
  absl::Status Allows(const v1::UpdateSessionRequest& request) const;
  absl::Status Allows(const google::protobuf::Message&) const { return absl::OkStatus(); }

  // The answer to GetCaller.
  v1::Caller Describe() const;

  Project* project = nullptr;
  Role role = Role::kReader;
  // An admin whose token names no project, or anyone on a server without tokens. The operator's
  // metrics and backups cover all projects; everyone else's cover `project` alone.
  bool is_operator = false;
  // The token's line in the token file, which names it without revealing it. Zero: no token.
  int token_line = 0;

  bool operator==(const Caller&) const = default;
};

}  // namespace natgrad::server

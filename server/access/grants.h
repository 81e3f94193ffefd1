// Parses the text of a token file, in which each line is TOKEN [ROLE [PROJECT]].
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/role.h"

namespace natgrad::server {

// One line of a token file.
struct Grant {
  std::string token;
  Role role = Role::kAdmin;
  std::optional<std::string> project;
  int line = 0;  // The first line that has the token. It is no part of what is granted.

  bool operator==(const Grant& other) const {
    return token == other.token && role == other.role && project == other.project;
  }
};

// An error gives the line's number but never its contents, since any word may be a misplaced token.
absl::StatusOr<std::vector<Grant>> ParseGrants(std::string_view text);

}  // namespace natgrad::server

// Authentication, authorization and rate limiting for both transports.
#pragma once

#include <array>
#include <map>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/access/caller.h"
#include "server/access/grants.h"
#include "server/access/method.h"
#include "server/access/projects.h"
#include "server/access/rate_limit.h"

namespace natgrad::server {

// Decides whether a call is admitted, and in which project and role. Every call except a health
// check passes through it. Safe for concurrent use.
class Gate {
 public:
  // Until RequireTokens is called, the gate treats every caller as the operator, and relies on the
  // transports to keep other users out. Each project may make `max_request_rate` calls a second, or
  // any number if that is 0. `projects` must outlive the gate.
  explicit Gate(Projects& projects, int max_request_rate = 0);

  // From now on, admits these tokens alone.
  void RequireTokens(const std::vector<Grant>& grants);

  // Checks the caller's token, its role and its project's rate. `authorization` is the value of the
  // Authorization header, or empty. A refusal for the rate carries a hint of when to retry.
  absl::StatusOr<Caller> Admit(std::string_view authorization, Method method);

  // Checks that an open stream may continue: its token must still grant the project of `caller`.
  absl::Status Confirm(std::string_view authorization, const Caller& caller);

  Projects& projects() const { return projects_; }

 private:
  // Tokens are looked up by their SHA-256, so that the time of a lookup reveals nothing about them.
  using Digest = std::array<unsigned char, 32>;

  // What the holder of a token is granted.
  struct Privileges {
    Caller caller;
    RateLimit* rate = nullptr;  // Null: no limit.
  };

  static Digest DigestOf(std::string_view token);

  Privileges PrivilegesOf(const Grant& grant);
  absl::StatusOr<Privileges> Identify(std::string_view authorization);

  Projects& projects_;
  const int max_request_rate_;
  std::shared_mutex mutex_;
  // All guarded by mutex_.
  std::map<std::string, RateLimit> rates_;  // By project. None is ever removed.
  // What every caller is granted while no tokens are required.
  std::optional<Privileges> without_token_;
  absl::flat_hash_map<Digest, Privileges> by_token_;
};

}  // namespace natgrad::server

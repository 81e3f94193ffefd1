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

// Every call of every transport passes here, but for health checks. Safe for concurrent use.
class Gate {
 public:
  // Until it is given tokens, the gate takes every caller for the operator: the transports keep
  // other users away from it. Each project may make `max_request_rate` calls a second; 0 is any
  // number. The projects must outlive the gate.
  explicit Gate(Projects& projects, int max_request_rate = 0);

  // From now on, admits these tokens alone.
  void RequireTokens(const std::vector<Grant>& grants);

  // `authorization` is the value of that header, or empty. A refusal for the rate has a retry hint.
  absl::StatusOr<Caller> Admit(std::string_view authorization, Method method);

  // Whether an open stream may go on: its token must still open the project of `caller`.
  absl::Status Confirm(std::string_view authorization, const Caller& caller);

  Projects& projects() const { return projects_; }

 private:
  // Tokens are found by their SHA-256, so the time that it takes says nothing about them.
  using Digest = std::array<unsigned char, 32>;

  struct Holder {
    Caller caller;
    RateLimit* rate = nullptr;  // Null: no limit.
  };

  static Digest DigestOf(std::string_view token);

  Holder HolderOf(const Grant& grant);
  absl::StatusOr<Holder> Identify(std::string_view authorization);

  Projects& projects_;
  const int max_request_rate_;
  std::shared_mutex mutex_;
  // All guarded by mutex_.
  std::map<std::string, RateLimit> rates_;  // By project. None is ever removed.
  std::optional<Holder> anyone_;
  absl::flat_hash_map<Digest, Holder> holders_;
};

}  // namespace natgrad::server

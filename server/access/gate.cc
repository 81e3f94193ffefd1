#include "server/access/gate.h"

#include <openssl/evp.h>

#include <cstdlib>
#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/retry_hint.h"
#include "base/status_macros.h"

namespace natgrad::server {
namespace {

absl::StatusOr<std::string_view> BearerToken(std::string_view authorization) {
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header(authorization.data(), authorization.size());
  if (!absl::StartsWithIgnoreCase(header, kScheme)) {
    return absl::UnauthenticatedError(
        "this server needs a token: set NATGRAD_TOKEN, or send \"Authorization: Bearer TOKEN\"");
  }
  const absl::string_view token = absl::StripAsciiWhitespace(header.substr(kScheme.size()));
  return std::string_view(token.data(), token.size());
}

}  // namespace

Gate::Gate(Projects& projects, int max_request_rate)
    : projects_(projects), max_request_rate_(max_request_rate), without_token_(PrivilegesOf({})) {}

void Gate::RequireTokens(const std::vector<Grant>& grants) {
  const std::lock_guard lock(mutex_);
  without_token_.reset();
  by_token_.clear();
  for (const Grant& grant : grants) by_token_[DigestOf(grant.token)] = PrivilegesOf(grant);
}

absl::StatusOr<Caller> Gate::Admit(std::string_view authorization, Method method) {
  NATGRAD_ASSIGN_OR_RETURN(const Privileges privileges, Identify(authorization));
  const MethodRule& rule = RuleOf(method);
  if (privileges.caller.role < rule.least_role) {
    return absl::PermissionDeniedError(absl::StrCat(rule.name, " needs the role ",
                                                    NameOf(rule.least_role), ", and the token has ",
                                                    NameOf(privileges.caller.role)));
  }
  // Metrics are exempt from the rate limit, since they matter most in an overload.
  if (privileges.rate == nullptr || method == Method::kMetrics) return privileges.caller;
  const auto wait = privileges.rate->Take(std::chrono::steady_clock::now());
  if (!wait) return privileges.caller;
  return WithRetryHint(absl::ResourceExhaustedError(absl::StrCat(
                           "the project is at its limit of ", max_request_rate_,
                           " requests a second (--max-request-rate); try again shortly")),
                       std::chrono::ceil<std::chrono::microseconds>(*wait));
}

absl::Status Gate::Confirm(std::string_view authorization, const Caller& caller) {
  NATGRAD_ASSIGN_OR_RETURN(const Privileges privileges, Identify(authorization));
  if (privileges.caller.project == caller.project) return absl::OkStatus();
  return absl::PermissionDeniedError("the token now belongs to another project");
}

Gate::Digest Gate::DigestOf(std::string_view token) {
  // Fetched once, because fetching the algorithm costs more than hashing a token.
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Digest digest{};
  // Continuing after a failure would give every token the same digest, and so admit any token.
  if (EVP_Digest(token.data(), token.size(), digest.data(), nullptr, sha256, nullptr) != 1) {
    std::abort();
  }
  return digest;
}

Gate::Privileges Gate::PrivilegesOf(const Grant& grant) {
  const std::string name = grant.project.value_or(kDefaultProject);
  Privileges privileges{.caller = {.project = &projects_.Get(name),
                                   .role = grant.role,
                                   .is_operator = grant.role == Role::kAdmin && !grant.project,
                                   .token_line = grant.line}};
  if (max_request_rate_ > 0)
    privileges.rate = &rates_.try_emplace(name, max_request_rate_).first->second;
  return privileges;
}

absl::StatusOr<Gate::Privileges> Gate::Identify(std::string_view authorization) {
  const std::shared_lock lock(mutex_);
  if (without_token_) return *without_token_;
  NATGRAD_ASSIGN_OR_RETURN(const std::string_view token, BearerToken(authorization));
  const auto found = by_token_.find(DigestOf(token));
  if (found != by_token_.end()) return found->second;
  return absl::UnauthenticatedError("the token is wrong, or has been revoked");
}

}  // namespace natgrad::server

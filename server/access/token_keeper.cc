#include "server/access/token_keeper.h"

#include "base/status_macros.h"
#include "server/access/interruptible_sleep.h"

namespace natgrad::server {
namespace {

// A change of the file takes effect within two of these intervals. The time was not tuned.
constexpr std::chrono::milliseconds kPollInterval(250);

}  // namespace

absl::StatusOr<std::unique_ptr<TokenKeeper>> TokenKeeper::Start(const AccessOptions& options,
                                                                Gate& gate) {
  if (!options.token_file) return std::unique_ptr<TokenKeeper>();
  std::unique_ptr<TokenKeeper> keeper(
      new TokenKeeper(*options.token_file, options.own_token, gate));
  if (options.make_token) NATGRAD_RETURN_IF_ERROR(keeper->file_.MakeIfMissing());
  NATGRAD_ASSIGN_OR_RETURN(std::vector<Grant> grants, keeper->file_.Load());
  keeper->Apply(std::move(grants));
  keeper->follower_ = std::jthread(std::bind_front(&TokenKeeper::Follow, keeper.get()));
  return keeper;
}

void TokenKeeper::Apply(std::vector<Grant> grants) {
  if (!own_token_.empty()) grants.push_back({.token = own_token_});
  gate_.RequireTokens(grants);
}

void TokenKeeper::Follow(const std::stop_token& stop) {
  while (SleepUnlessStopped(kPollInterval, stop)) {
    if (std::optional<std::vector<Grant>> grants = file_.Poll()) Apply(*std::move(grants));
  }
}

}  // namespace natgrad::server

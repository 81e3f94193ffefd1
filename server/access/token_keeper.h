// Applies changes of the token file while the server runs.
#pragma once

#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "server/access/gate.h"
#include "server/access/options.h"
#include "server/access/token_file.h"

namespace natgrad::server {

// Polls the token file and gives its tokens to the gate. The keeper has a thread of its own, so
// that a store that hangs cannot delay a revocation.
class TokenKeeper {
 public:
  // Returns null if the options name no token file. The gate must outlive the keeper.
  static absl::StatusOr<std::unique_ptr<TokenKeeper>> Start(const AccessOptions& options,
                                                            Gate& gate);

  TokenKeeper(const TokenKeeper&) = delete;
  TokenKeeper& operator=(const TokenKeeper&) = delete;

 private:
  TokenKeeper(const std::string& path, std::string own_token, Gate& gate)
      : file_(path), own_token_(std::move(own_token)), gate_(gate) {}

  void Apply(std::vector<Grant> grants);
  void Follow(const std::stop_token& stop);

  TokenFile file_;
  const std::string own_token_;
  Gate& gate_;
  std::jthread follower_;
};

}  // namespace natgrad::server

#include "server/access/token_file.h"

#include <openssl/rand.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/access/secret_file.h"

namespace natgrad::server {
namespace {

// A shorter token draws a warning. Sixteen hexadecimal digits hold 64 bits.
constexpr size_t kShortTokenBytes = 16;

absl::StatusOr<std::vector<Grant>> GrantsIn(const absl::StatusOr<std::string>& text) {
  NATGRAD_RETURN_IF_ERROR(text.status());
  NATGRAD_ASSIGN_OR_RETURN(std::vector<Grant> grants, ParseGrants(*text));
  const auto is_short = [](const Grant& grant) { return grant.token.size() < kShortTokenBytes; };
  if (std::ranges::any_of(grants, is_short)) {
    spdlog::warn("a token has under {} characters, and may be guessed", kShortTokenBytes);
  }
  return grants;
}

}  // namespace

absl::StatusOr<std::string> NewToken() {
  std::string bytes(32, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()) != 1) {
    return absl::InternalError("the system gives no random numbers for a token");
  }
  return absl::BytesToHexString(bytes);
}

absl::Status TokenFile::MakeIfMissing() const {
  NATGRAD_ASSIGN_OR_RETURN(const std::string token, NewToken());
  const absl::StatusOr<bool> made = CreateSecretFile(path_, token + "\n");
  if (!made.ok()) return WithPath(made.status());
  spdlog::info("{0} {1}; read it with `cat {1}`, or `docker exec CONTAINER cat {1}`",
               *made ? "made a token in" : "the token is in", path_);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Grant>> TokenFile::Load() {
  std::error_code ignored;
  rereadable_ = std::filesystem::is_regular_file(path_, ignored);
  last_parsed_ = last_read_ = ReadSecretFile(path_);
  absl::StatusOr<std::vector<Grant>> grants = GrantsIn(last_read_);
  if (!grants.ok()) return WithPath(grants.status());
  if (grants->empty()) return WithPath(absl::InvalidArgumentError("holds no token"));
  return grants;
}

std::optional<std::vector<Grant>> TokenFile::Poll() {
  if (!rereadable_) return std::nullopt;
  const absl::StatusOr<std::string> before = std::exchange(last_read_, ReadSecretFile(path_));
  if (last_read_ != before || last_read_ == last_parsed_) return std::nullopt;
  last_parsed_ = last_read_;
  absl::StatusOr<std::vector<Grant>> grants = GrantsIn(last_read_);
  if (!grants.ok()) {
    spdlog::error("{}; the earlier tokens stay in force",
                  std::string(WithPath(grants.status()).message()));
    return std::nullopt;
  }
  spdlog::log(grants->empty() ? spdlog::level::warn : spdlog::level::info,
              "reloaded {}; tokens in force: {}", path_, grants->size());
  return *std::move(grants);
}

absl::Status TokenFile::WithPath(const absl::Status& status) const {
  return absl::InvalidArgumentError(absl::StrCat("--token-file ", path_, ": ", status.message()));
}

}  // namespace natgrad::server

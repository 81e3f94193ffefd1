#include "client/worker/process/secrets.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace natgrad::worker {
namespace {

constexpr std::array kSecretVariables = {"NATGRAD_TOKEN", "NATGRAD_POSTGRES", "NATGRAD_TLS_KEY",
                                         "NATGRAD_TLS_CERT"};
// A shorter value protects nothing, and replacing it would garble ordinary words and numbers.
constexpr size_t kShortestSecretBytes = 8;

}  // namespace

bool IsSecretVariable(absl::string_view name) {
  return std::ranges::any_of(kSecretVariables, [&](const char* secret) { return name == secret; });
}

std::string WithoutSecrets(absl::string_view text) {
  std::string cleaned(text);
  for (const char* name : kSecretVariables) {
    const absl::string_view secret =
        absl::StripAsciiWhitespace(absl::NullSafeStringView(std::getenv(name)));
    if (secret.size() < kShortestSecretBytes) continue;
    absl::StrReplaceAll({{secret, absl::StrCat("[", name, "]")}}, &cleaned);
  }
  return cleaned;
}

}  // namespace natgrad::worker

#include "base/retry_hint.h"

#include <string>

#include "absl/strings/cord.h"

namespace natgrad {
namespace {

constexpr char kRetryPayload[] = "natgrad/retry-microseconds";

}  // namespace

absl::Status WithRetryHint(absl::Status refusal, std::chrono::microseconds delay) {
  // The Cord is made from a string_view because Clang and GCC mangle its constructor from
  // std::string differently, so that one would not link against an Abseil built by the other.
  refusal.SetPayload(kRetryPayload, absl::Cord(absl::string_view(std::to_string(delay.count()))));
  return refusal;
}

std::optional<std::chrono::microseconds> RetryHintOf(const absl::Status& status) {
  const auto delay = status.GetPayload(kRetryPayload);
  if (!delay) return std::nullopt;
  return std::chrono::microseconds(std::stoll(std::string(*delay)));
}

}  // namespace natgrad

#include "client/worker/output/text_pattern.h"

#include <re2/re2.h>

#include "base/status_macros.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

constexpr size_t kMaxQuotedBytes = 60;

}  // namespace

absl::StatusOr<std::shared_ptr<const RE2>> CompilePattern(const std::string& pattern) {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  // The pattern is first compiled without the flag, so that an error quotes the user's own text.
  if (const RE2 alone(pattern, options); !alone.ok()) {
    return absl::InvalidArgumentError("is not an RE2 pattern: " + alone.error());
  }
  return std::make_shared<const RE2>("(?m)" + pattern, options);
}

absl::StatusOr<TextPattern> TextPattern::Create(const std::string& pattern) {
  TextPattern result;
  NATGRAD_ASSIGN_OR_RETURN(result.regex_, CompilePattern(pattern));
  if (result.Find({})) return absl::InvalidArgumentError("matches even an empty output");
  return result;
}

std::optional<std::string> TextPattern::Find(const Tail& output) const {
  const std::string text = PrintedText(output);
  re2::StringPiece match;
  if (!regex_->Match(text, 0, text.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
  return std::string(match.substr(0, kMaxQuotedBytes));
}

}  // namespace natgrad::worker

#include "server/spec/limits.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"

namespace natgrad::server {

absl::Status CheckLabel(const std::string& field, const std::string& text) {
  NATGRAD_RETURN_IF_ERROR(CheckSize(field, text.size(), kMaxNameBytes, "bytes"));
  if (std::any_of(text.begin(), text.end(), absl::ascii_iscntrl)) {
    return FieldError(field, "must not contain control characters");
  }
  return absl::OkStatus();
}

absl::Status CheckName(const std::string& field, const std::string& text) {
  return text.empty() ? FieldError(field, "is required") : CheckLabel(field, text);
}

absl::Status CheckSize(const std::string& field, size_t size, size_t limit, const char* unit) {
  if (size <= limit) return absl::OkStatus();
  return FieldError(field, absl::StrCat("has ", size, " ", unit, "; the limit is ", limit));
}

}  // namespace natgrad::server

#include "server/query/listing/page_request.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "core/support/stable_hash.h"
#include "server/spec/limits.h"

namespace natgrad::server {

absl::StatusOr<PageRequest> PageRequest::Parse(int page_size, const std::string& page_token,
                                               const std::string& list) {
  if (page_size < 0) return FieldError("page_size", "must not be negative");
  const int rows = page_size == 0 ? kDefaultPageSize : std::min(page_size, kMaxPageSize);
  PageRequest page{.limit = {.rows = rows, .bytes = kMaxPageBytes}, .list = list};
  if (page_token.empty()) return page;
  std::string decoded;
  if (absl::WebSafeBase64Unescape(page_token, &decoded)) {
    page.after = decoded.substr(decoded.find(':') + 1);
  }
  if (page.TokenAfter(page.after) != page_token) {
    return FieldError("page_token", "did not come from this list with this filter and order");
  }
  return page;
}

std::string PageRequest::TokenAfter(const std::string& place) const {
  // The hash covers the place too. Otherwise a damaged place could reach the store as bytes that
  // are not text.
  const uint64_t hash = CombineHash(StableHash(list), StableHash(place));
  return absl::WebSafeBase64Escape(absl::StrCat(absl::Hex(hash), ":", place));
}

}  // namespace natgrad::server

#include "server/query/listing/order_text.h"

#include <re2/re2.h>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// A name of the greatest length, with an index and the words around it.
constexpr size_t kMaxOrderBytes = 2 * kMaxNameBytes;

}  // namespace

absl::StatusOr<OrderText> OrderText::Parse(const std::string& text) {
  NATGRAD_RETURN_IF_ERROR(CheckSize("order_by", text.size(), kMaxOrderBytes, "bytes"));
  static const LazyRE2 kForm = {R"re((?is)\s*(.*?)(?:\s+(?:asc|(desc)))?\s*)re"};
  std::string field;
  std::string descending;
  if (!RE2::FullMatch(text, *kForm, &field, &descending)) {
    return FieldError("order_by", "is not UTF-8");
  }
  return OrderText{field.empty() ? "id" : field, !descending.empty()};
}

}  // namespace natgrad::server

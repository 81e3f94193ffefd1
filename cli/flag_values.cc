#include "cli/flag_values.h"

#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/cpp/text.h"
#include "client/table/cell.h"

namespace natgrad::cli {

absl::Status RequireUtf8(const std::string& flag, const std::string& text) {
  return client::ValidUtf8(text) == text ? absl::OkStatus() : FieldError(flag, "must be UTF-8");
}

absl::StatusOr<double> FlagNumber(const std::string& flag, const std::string& text) {
  absl::StatusOr<double> number = table::ParseNumber(text);
  return number.ok() ? number : Within(flag, number.status());
}

absl::StatusOr<Setting> SplitSetting(const std::string& flag, const std::string& text) {
  NATGRAD_RETURN_IF_ERROR(RequireUtf8(flag, text));
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals == 0) {
    return FieldError(flag, table::Quoted(text) + " must begin with a name and =");
  }
  return Setting{text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace natgrad::cli

#include "cli/import/json_objects.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/import/trial_record.h"
#include "client/table/csv_reader.h"

namespace natgrad::cli {
namespace {

constexpr int kEndOfFile = std::char_traits<char>::eof();

}  // namespace

absl::StatusOr<bool> JsonObjects::Next(std::string& text) {
  for (int next = input_->sgetc(); next != kEndOfFile; Take(), next = input_->sgetc()) {
    object_line_ = line_;
    const char character = static_cast<char>(next);
    if (character == '{') {
      NATGRAD_RETURN_IF_ERROR(ReadObject(text));
      return true;
    }
    if (character == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
    } else if (!absl::ascii_isspace(character) && character != ',' &&
               kByteOrderMark.find(character) == std::string_view::npos) {
      return absl::InvalidArgumentError("is not one JSON object for each trial");
    }
  }
  if (in_array_) return absl::InvalidArgumentError("the file ends before its array does");
  return false;
}

absl::Status JsonObjects::ReadObject(std::string& text) {
  text.clear();
  int64_t depth = 0;
  bool in_string = false;
  bool escaped = false;
  do {
    const int next = Take();
    if (next == kEndOfFile)
      return absl::InvalidArgumentError("is not one JSON object: it never ends");
    if (text.size() == table::kMaxRowBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("is over ", table::kMaxRowBytes >> 20U, " MiB long"));
    }
    text += static_cast<char>(next);
    if (next == '"' && !escaped) in_string = !in_string;
    escaped = in_string && !escaped && next == '\\';
    if (!in_string && next == '{') ++depth;
    if (!in_string && next == '}') --depth;
  } while (depth > 0);
  return absl::OkStatus();
}

int JsonObjects::Take() {
  const int next = input_->sbumpc();
  if (next == '\n' || (next == '\r' && input_->sgetc() != '\n')) ++line_;
  return next;
}

}  // namespace natgrad::cli

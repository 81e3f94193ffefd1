#include "client/worker/output/json_path.h"

#include <re2/re2.h>

#include <algorithm>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "client/cpp/text.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

constexpr size_t kMaxSuggestedKeys = 20;

// A log's text need not be UTF-8 for its numbers to be read.
absl::StatusOr<Json> ParseOutput(absl::string_view text) {
  absl::StatusOr<Json> json = ParseJson(client::ValidUtf8(std::string(text)));
  if (json.ok()) return json;
  return absl::InvalidArgumentError(absl::StrCat("not valid JSON: ", json.status().message()));
}

absl::StatusOr<const Json*> Step(const Json& json, const std::string& key) {
  const auto& members = json.struct_value().fields();
  if (members.contains(key)) return &members.at(key);
  std::vector<std::string> keys;
  for (const auto& [known, value] : members) keys.push_back(known);
  std::ranges::sort(keys);
  const bool few = !keys.empty() && keys.size() <= kMaxSuggestedKeys;
  return absl::NotFoundError(
      absl::StrCat("the JSON has no \"", key, "\"", few ? "; " + Suggest(key, keys) : ""));
}

absl::StatusOr<const Json*> Step(const Json& json, int index) {
  const auto& items = json.list_value().values();
  if (index < -items.size() || index >= items.size()) {
    return absl::NotFoundError(absl::StrCat("the JSON has no element [", index, "]"));
  }
  return &items[index < 0 ? items.size() + index : index];
}

absl::Status Flatten(const Json& json, std::vector<double>& numbers) {
  if (!json.has_list_value()) {
    NATGRAD_ASSIGN_OR_RETURN(numbers.emplace_back(), NumberOf(json));
  }
  for (const Json& item : json.list_value().values()) {
    NATGRAD_RETURN_IF_ERROR(Flatten(item, numbers));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Json> FindJson(absl::string_view text) {
  text = absl::StripAsciiWhitespace(absl::StripPrefix(text, "\uFEFF"));
  if (text.empty()) return absl::NotFoundError("there is no output");
  absl::StatusOr<Json> json = ParseOutput(text);
  if (json.ok()) return json;
  const size_t line = text.rfind("\n{");
  if (line != absl::string_view::npos) text.remove_prefix(line + 1);
  if (text.front() != '{') return json;
  // The object ends with its line, or with a brace that begins a line, or with the last brace.
  for (const size_t end : {text.find('\n'), text.find("\n}") + 1, text.rfind('}')}) {
    json = ParseOutput(text.substr(0, std::min(end, text.size()) + 1));
    if (json.ok()) break;
  }
  return json;
}

absl::StatusOr<double> NumberOf(const Json& json) {
  if (json.has_number_value()) return json.number_value();
  if (json.has_string_value()) return PrintedNumber(json.string_value());
  if (json.has_bool_value()) return json.bool_value() ? 1 : 0;
  if (json.has_null_value()) return std::numeric_limits<double>::quiet_NaN();
  // R writes every scalar as a list.
  if (json.list_value().values_size() == 1) return NumberOf(json.list_value().values(0));
  return absl::InvalidArgumentError(absl::StrCat(
      "the JSON has ", json.has_list_value() ? "a list" : "an object", " in place of a number"));
}

absl::StatusOr<std::vector<double>> NumbersOf(const Json& json,
                                              const std::vector<std::string>& keys) {
  std::vector<double> numbers;
  if (!json.has_struct_value() || keys.empty()) {
    NATGRAD_RETURN_IF_ERROR(Flatten(json, numbers));
    return numbers;
  }
  for (const std::string& key : keys) {
    NATGRAD_ASSIGN_OR_RETURN(const Json* member, Step(json, key));
    NATGRAD_RETURN_IF_ERROR(Flatten(*member, numbers));
  }
  return numbers;
}

absl::StatusOr<JsonPath> JsonPath::Parse(const std::string& text) {
  static const RE2 member(R"(\.([^.\[\]*]+))");
  static const RE2 quoted(R"(\[["']([^"']*)["']\])");
  static const RE2 element(R"(\[(-?\d+)\])");
  const bool rooted = text.starts_with('$');
  const bool bare = !rooted && !text.starts_with('.') && !text.starts_with('[');
  const std::string steps = bare ? "." + text : text.substr(rooted ? 1 : 0);
  JsonPath path;
  std::string key;
  int index = 0;
  for (re2::StringPiece rest(steps); !rest.empty();) {
    if (RE2::Consume(&rest, member, &key) || RE2::Consume(&rest, quoted, &key)) {
      path.steps_.emplace_back(key);
    } else if (RE2::Consume(&rest, element, &index)) {
      path.steps_.emplace_back(index);
    } else {
      return absl::InvalidArgumentError(R"(is not a path such as 'cases[-1].stress' or '["a.b"]')");
    }
  }
  return path;
}

JsonPath JsonPath::OfMember(const std::string& key) {
  JsonPath path;
  path.steps_.emplace_back(key);
  return path;
}

absl::StatusOr<const Json*> JsonPath::Find(const Json& root) const {
  const Json* json = &root;
  for (const auto& step : steps_) {
    NATGRAD_ASSIGN_OR_RETURN(json, std::visit([&](auto& to) { return Step(*json, to); }, step));
  }
  return json;
}

}  // namespace natgrad::worker

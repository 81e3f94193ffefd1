#include "client/worker/output/json_path.h"

#include <google/protobuf/util/json_util.h>
#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "client/cpp/text.h"
#include "client/worker/output/measurement.h"
#include "client/worker/suggestion.h"

namespace natgrad::worker {
namespace {

constexpr size_t kMaxSuggestedKeys = 20;

std::string QuoteNonFinite(const std::string& text) {
  static const RE2 next(R"re((?s)((?:[^"]|"(?:[^"\\]|\\.)*")*?)(NaN|-?Infinity))re", RE2::Latin1);
  if (!absl::StrContains(text, "NaN") && !absl::StrContains(text, "Infinity")) return text;
  re2::StringPiece rest(text);
  std::string quoted;
  std::string before;
  std::string word;
  while (RE2::Consume(&rest, next, &before, &word)) {
    absl::StrAppend(&quoted, before, "\"", word, "\"");
  }
  return quoted + std::string(rest);
}

absl::StatusOr<Json> ParseJson(absl::string_view text) {
  Json json;
  const auto status = google::protobuf::util::JsonStringToMessage(
      QuoteNonFinite(client::ValidUtf8(std::string(text))), &json);
  if (status.ok()) return json;
  const std::string message(status.message());
  return absl::InvalidArgumentError("not valid JSON: " + message.substr(0, message.find('\n')));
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
  absl::StatusOr<Json> json = ParseJson(text);
  if (json.ok()) return json;
  const size_t line = text.rfind("\n{");
  if (line != absl::string_view::npos) text.remove_prefix(line + 1);
  if (text.front() != '{') return json;
  // The object ends with its line, or with a brace that begins a line, or with the last brace.
  for (const size_t end : {text.find('\n'), text.find("\n}") + 1, text.rfind('}')}) {
    json = ParseJson(text.substr(0, std::min(end, text.size()) + 1));
    if (json.ok()) break;
  }
  return json;
}

absl::StatusOr<double> NumberOf(const Json& json) {
  if (json.has_number_value()) return json.number_value();
  if (json.has_string_value()) return ParseNumber(json.string_value());
  if (json.has_bool_value()) return json.bool_value() ? 1 : 0;
  const char* kind = json.has_list_value() ? "a list" : "an object";
  return absl::InvalidArgumentError(absl::StrCat(
      "the JSON has ", json.has_null_value() ? "null" : kind, " in place of a number"));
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

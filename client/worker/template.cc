#include "client/worker/template.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"
#include "client/worker/suggestion.h"

namespace natgrad::worker {

absl::StatusOr<Template> Template::Parse(const std::string& text, const Shapes& shapes) {
  static const RE2 pattern(R"((?s)(.*?)\{\{([^{}\n]*)\}\})", RE2::Latin1);
  Template result;
  re2::StringPiece rest(text);
  std::string before;
  std::string inside;
  while (RE2::Consume(&rest, pattern, &before, &inside)) {
    result.end_ += before;
    if (inside.empty()) {
      result.end_ += "{{";
      continue;
    }
    absl::StatusOr<Placeholder> placeholder = ParsePlaceholder(inside, shapes);
    if (!placeholder.ok()) {
      return FieldError(absl::StrCat(1 + std::count(text.data(), rest.data(), '\n')),
                        absl::StrCat("{{", inside, "}}: ", placeholder.status().message()));
    }
    placeholder->before = std::exchange(result.end_, "");
    result.placeholders_.push_back(*std::move(placeholder));
  }
  result.end_ += rest.as_string();
  return result;
}

absl::StatusOr<Template::Placeholder> Template::ParsePlaceholder(std::string inside,
                                                                 const Shapes& shapes) {
  static const RE2 json(R"(\s*\|\s*json$)");
  static const RE2 element(R"((.*)\[(\d+)\])");
  Placeholder placeholder;
  absl::StripAsciiWhitespace(&inside);
  placeholder.json = RE2::Replace(&inside, json, "");
  int index = 0;
  if (!shapes.contains(inside) && RE2::FullMatch(inside, element, &placeholder.name, &index)) {
    placeholder.element = index;
  } else {
    placeholder.name = inside;
  }

  const auto shape = shapes.find(placeholder.name);
  if (shape == shapes.end()) {
    std::vector<std::string> names;
    for (const auto& [name, size] : shapes) names.push_back(name);
    return absl::InvalidArgumentError("unknown placeholder; " + Suggest(placeholder.name, names));
  }
  const auto& [name, size] = *shape;
  if (placeholder.element && index >= size) {
    return absl::InvalidArgumentError(size == 0
                                          ? name + " has no elements"
                                          : absl::StrCat(name, " has elements 0 to ", size - 1));
  }
  return placeholder;
}

std::string Template::Render(const Values& values) const {
  std::map<std::string, std::vector<double>> unpacked;
  std::string text;
  for (const auto& [before, name, element, json] : placeholders_) {
    const v1::Value& value = values.at(name);
    text += before;
    if (element) {
      if (!unpacked.contains(name)) unpacked[name] = client::Elements(value);
      text += NumberText(unpacked[name].at(*element));
    } else {
      text += json ? client::JsonText(value) : client::PlainText(value);
    }
  }
  return text + end_;
}

std::vector<std::string> Template::RenderWords(const Values& values) const {
  if (placeholders_.size() != 1 || !end_.empty()) return {Render(values)};
  const auto& [before, name, element, json] = placeholders_.front();
  if (!before.empty() || element || json || !client::IsArray(values.at(name))) {
    return {Render(values)};
  }
  std::vector<std::string> words;
  for (const double number : client::Elements(values.at(name))) words.push_back(NumberText(number));
  return words;
}

std::set<std::string> Template::names() const {
  std::set<std::string> names;
  for (const Placeholder& placeholder : placeholders_) names.insert(placeholder.name);
  return names;
}

}  // namespace natgrad::worker

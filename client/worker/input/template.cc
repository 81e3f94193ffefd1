#include "client/worker/input/template.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/cpp/space.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"
#include "client/worker/job/suggestion.h"
#include "client/worker/result/gradient.h"
#include "proto/layout/value_layout.h"

namespace natgrad::worker {
namespace {

// The server refuses a longer vector, so no list of precisions is built for one.
constexpr int kLongestVector = 100'000;

// Spins and bits are whole numbers.
v1::Value ElementOf(const v1::Value& array, double element) {
  if (array.has_spins() || array.has_bits())
    return client::MakeValue(static_cast<int64_t>(element));
  return client::MakeValue(element);
}

std::vector<v1::Value> ScalarsOf(const v1::Value& value) {
  if (!client::IsArray(value)) return {value};
  std::vector<v1::Value> scalars;
  for (const double element : client::Elements(value)) scalars.push_back(ElementOf(value, element));
  return scalars;
}

}  // namespace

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
  result.end_ += std::string(rest);
  return result;
}

absl::StatusOr<Template::Placeholder> Template::ParsePlaceholder(std::string inside,
                                                                 const Shapes& shapes) {
  static const RE2 barred(R"((.*?)\s*\|\s*([^|]*))");
  static const RE2 element(R"((.*)\[(\d+)\])");
  Placeholder placeholder;
  absl::StripAsciiWhitespace(&inside);
  placeholder.text = inside;
  std::string& name = placeholder.name = inside;
  // A parameter's own name may have a bar.
  std::string format;
  if (!shapes.contains(inside) &&
      !shapes.contains(inside.substr(0, inside.find('[', inside.rfind('|')))) &&
      RE2::FullMatch(inside, barred, &name, &format)) {
    placeholder.json = format == "json";
    if (!placeholder.json) {
      NATGRAD_ASSIGN_OR_RETURN(placeholder.format, FieldFormat::Parse(format));
    }
  }
  std::vector<int> indices;
  std::string stem;
  int index = 0;
  while (!shapes.contains(name) && indices.size() < 2 &&
         RE2::FullMatch(name, element, &stem, &index)) {
    name = stem;
    indices.insert(indices.begin(), index);
  }
  const size_t dot = name.rfind('.');
  if (!shapes.contains(name) && dot != std::string::npos && dot + 1 < name.size() &&
      shapes.contains(name.substr(0, dot))) {
    placeholder.form = name.substr(dot + 1);
    name.resize(dot);
  }

  const auto found = shapes.find(name);
  if (found == shapes.end()) {
    std::vector<std::string> names;
    for (const auto& [known, shape] : shapes) names.push_back(known);
    return absl::InvalidArgumentError("unknown placeholder; " + Suggest(name, names));
  }
  NATGRAD_ASSIGN_OR_RETURN(const Shape shape, ShapeOfForm(found->second, placeholder.form));
  if (!indices.empty()) NATGRAD_RETURN_IF_ERROR(Index(shape, indices, placeholder));
  return placeholder;
}

absl::Status Template::Index(const Shape& shape, const std::vector<int>& indices,
                             Placeholder& placeholder) {
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(absl::StrCat(
        placeholder.name, placeholder.form.empty() ? "" : ".", placeholder.form, cause...));
  };
  const bool matrix = shape.columns > 0;
  if (shape.rows == 0) return refuse(" has no elements");
  if (indices.size() > 1 && !matrix) return refuse(" is not a matrix");
  if (indices[0] >= shape.rows) {
    return refuse(matrix ? " has rows 0 to " : " has elements 0 to ", shape.rows - 1);
  }
  const int column = indices.size() > 1 ? indices[1] : 0;
  if (matrix && column >= shape.columns) return refuse(" has columns 0 to ", shape.columns - 1);
  placeholder.element = matrix ? indices[0] * shape.columns + column : indices[0];
  placeholder.row_length = indices.size() == 1 ? shape.columns : 0;
  return absl::OkStatus();
}

v1::Value Template::Select(const Placeholder& placeholder, const Values& values,
                           Unpacked& unpacked) {
  const v1::Value& value = values.at(placeholder.name);
  if (!placeholder.element) return InForm(value, placeholder.form);
  std::vector<double>& elements = unpacked[{placeholder.name, placeholder.form}];
  if (elements.empty()) elements = client::Elements(InForm(value, placeholder.form));
  if (placeholder.row_length == 0) return ElementOf(value, elements.at(*placeholder.element));
  return client::MakeArray(
      std::span(elements).subspan(*placeholder.element, placeholder.row_length));
}

std::vector<std::string> Template::Words(const Placeholder& placeholder, const v1::Value& value) {
  std::vector<std::string> words;
  for (const v1::Value& scalar : ScalarsOf(value)) {
    words.push_back(placeholder.format ? placeholder.format->Write(scalar)
                                       : client::InputText(scalar));
  }
  return words;
}

absl::Status Template::LimitPrecisions(v1::Spec& spec) const {
  auto& parameters = *spec.mutable_parameters();
  for (const Placeholder& placeholder : placeholders_) {
    if (!placeholder.format || !placeholder.format->Rounds()) continue;
    const auto parameter = std::ranges::find(parameters, placeholder.name, &v1::Parameter::name);
    if (parameter == parameters.end() || !IsContinuous(*parameter)) continue;
    if (!parameter->has_real() && !parameter->has_vector()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "{{", placeholder.text,
          "}}: rounding would move the point off its manifold; use .16e, or no format"));
    }
    auto& precisions = *parameter->mutable_precision();
    if (precisions.empty()) precisions.Add();
    if (!placeholder.element) {
      for (v1::Precision& precision : precisions) placeholder.format->Limit(precision);
    } else if (const int size = parameter->vector().size(); size <= kLongestVector) {
      while (precisions.size() < size) *precisions.Add() = precisions[0];
      placeholder.format->Limit(precisions[static_cast<int>(*placeholder.element)]);
    }
  }
  return absl::OkStatus();
}

absl::Status Template::CheckFormats(const Values& values) const {
  Unpacked unpacked;
  for (const Placeholder& placeholder : placeholders_) {
    if (!placeholder.format) continue;
    for (const v1::Value& scalar : ScalarsOf(Select(placeholder, values, unpacked))) {
      NATGRAD_RETURN_IF_ERROR(
          Within(absl::StrCat("{{", placeholder.text, "}}"), placeholder.format->Check(scalar)));
    }
  }
  return absl::OkStatus();
}

std::string Template::Render(const Values& values) const {
  Unpacked unpacked;
  std::string text;
  for (const Placeholder& placeholder : placeholders_) {
    const v1::Value value = Select(placeholder, values, unpacked);
    text += placeholder.before;
    text +=
        placeholder.json ? client::InputJson(value) : absl::StrJoin(Words(placeholder, value), " ");
  }
  return text + end_;
}

std::vector<std::string> Template::RenderWords(const Values& values) const {
  if (placeholders_.size() != 1 || !end_.empty()) return {Render(values)};
  const Placeholder& lone = placeholders_.front();
  Unpacked unpacked;
  if (!lone.before.empty() || lone.json) return {Render(values)};
  return Words(lone, Select(lone, values, unpacked));
}

std::set<std::string> Template::names() const {
  std::set<std::string> names;
  for (const Placeholder& placeholder : placeholders_) names.insert(placeholder.name);
  return names;
}

}  // namespace natgrad::worker

#include "client/worker/input/placeholder.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "base/suggestion.h"
#include "client/cpp/space.h"
#include "client/cpp/text.h"
#include "client/cpp/trial.h"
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

// A parameter's own name may have a bar, which then begins no format.
bool EndsInName(const std::string& text, const Shapes& shapes) {
  return shapes.contains(text) || shapes.contains(text.substr(0, text.find('[', text.rfind('|'))));
}

}  // namespace

absl::StatusOr<Shape> FindShape(const Shapes& shapes, const std::string& name) {
  if (const auto found = shapes.find(name); found != shapes.end()) {
    if (!found->second.needs_metrics) return found->second;
    return absl::InvalidArgumentError(
        "is derived from metrics, which are known only after the simulation");
  }
  std::vector<std::string> names;
  for (const auto& [known, shape] : shapes) {
    if (!shape.needs_metrics) names.push_back(known);
  }
  return absl::InvalidArgumentError("unknown placeholder; " + Suggest(name, names));
}

absl::StatusOr<Placeholder> Placeholder::Parse(std::string inside, const Shapes& shapes) {
  absl::StripAsciiWhitespace(&inside);
  Placeholder placeholder;
  placeholder.text_ = placeholder.name_ = inside;
  NATGRAD_RETURN_IF_ERROR(placeholder.TakeFallback(shapes));
  NATGRAD_RETURN_IF_ERROR(placeholder.TakeFormat(shapes));
  NATGRAD_RETURN_IF_ERROR(placeholder.TakeFormAndIndices(shapes));
  if (placeholder.fallback_ && placeholder.format_) {
    for (const std::string& word : placeholder.FallbackWords()) {
      NATGRAD_RETURN_IF_ERROR(placeholder.format_->CheckWidth(word, word));
    }
  }
  return placeholder;
}

absl::Status Placeholder::TakeFallback(const Shapes& shapes) {
  static const RE2 ending(R"((.*?)\s*\|\s*(?:(omit|else)\s*(=?)\s*(.*)))", RE2::Latin1);
  std::string stem;
  std::string keyword;
  std::string equals;
  std::string fallback;
  if (EndsInName(name_, shapes) ||
      !RE2::FullMatch(name_, ending, &stem, &keyword, &equals, &fallback)) {
    return absl::OkStatus();
  }
  omits_line_ = keyword == "omit";
  if (omits_line_ ? !(equals + fallback).empty()
                  : equals.empty() || absl::StrContains(fallback, '|')) {
    return absl::InvalidArgumentError("must end in |omit or in |else=TEXT, after any format");
  }
  name_ = stem;
  if (!omits_line_) fallback_ = fallback;
  return absl::OkStatus();
}

absl::Status Placeholder::TakeFormat(const Shapes& shapes) {
  static const RE2 barred(R"((.*?)\s*\|\s*([^|]*))");
  std::string stem;
  std::string format;
  if (EndsInName(name_, shapes) || !RE2::FullMatch(name_, barred, &stem, &format)) {
    return absl::OkStatus();
  }
  name_ = stem;
  json_ = format == "json";
  if (!json_) {
    NATGRAD_ASSIGN_OR_RETURN(format_, FieldFormat::Parse(format));
  }
  return absl::OkStatus();
}

absl::Status Placeholder::TakeFormAndIndices(const Shapes& shapes) {
  static const RE2 element(R"((.*)\[(\d+)\])");
  std::vector<int> indices;
  std::string stem;
  int index = 0;
  while (!shapes.contains(name_) && indices.size() < 2 &&
         RE2::FullMatch(name_, element, &stem, &index)) {
    name_ = stem;
    indices.insert(indices.begin(), index);
  }
  const size_t dot = name_.rfind('.');
  if (!shapes.contains(name_) && dot != std::string::npos && dot + 1 < name_.size() &&
      shapes.contains(name_.substr(0, dot))) {
    form_ = name_.substr(dot + 1);
    name_.resize(dot);
  }
  NATGRAD_ASSIGN_OR_RETURN(const Shape whole, FindShape(shapes, name_));
  NATGRAD_ASSIGN_OR_RETURN(const Shape shape, ShapeOfForm(whole, form_));
  if (!indices.empty()) NATGRAD_RETURN_IF_ERROR(Index(shape, indices));
  is_array_ = element_ ? row_length_ > 0 : shape.rows > 0;
  is_derived_ = whole.derived;
  return absl::OkStatus();
}

absl::Status Placeholder::Index(const Shape& shape, const std::vector<int>& indices) {
  const auto refuse = [&](const auto&... cause) {
    return absl::InvalidArgumentError(
        absl::StrCat(name_, form_.empty() ? "" : ".", form_, cause...));
  };
  const bool matrix = shape.columns > 0;
  if (shape.rows == 0) return refuse(" has no elements");
  if (indices.size() > 1 && !matrix) return refuse(" is not a matrix");
  if (indices[0] >= shape.rows) {
    return refuse(matrix ? " has rows 0 to " : " has elements 0 to ", shape.rows - 1);
  }
  const int column = indices.size() > 1 ? indices[1] : 0;
  if (matrix && column >= shape.columns) return refuse(" has columns 0 to ", shape.columns - 1);
  element_ = matrix ? indices[0] * shape.columns + column : indices[0];
  row_length_ = indices.size() == 1 ? shape.columns : 0;
  return absl::OkStatus();
}

v1::Value Placeholder::Select(const Values& values, UnpackedValues& unpacked) const {
  const v1::Value& value = values.at(name_);
  if (!element_) return InForm(value, form_);
  std::vector<double>& elements = unpacked[{name_, form_}];
  if (elements.empty()) elements = client::Elements(InForm(value, form_));
  if (row_length_ == 0) return ElementOf(value, elements.at(*element_));
  return client::MakeArray(std::span(elements).subspan(*element_, row_length_));
}

std::vector<std::string> Placeholder::FallbackWords() const {
  std::vector<std::string> words = {fallback_.value_or("")};
  if (is_array_ && !json_ && !words[0].empty()) {
    words = absl::StrSplit(*fallback_, ' ', absl::SkipEmpty());
  }
  for (std::string& word : words) {
    if (format_) word = format_->Pad(word);
  }
  return words;
}

std::vector<std::string> Placeholder::Words(const Values& values, UnpackedValues& unpacked) const {
  if (!values.contains(name_)) return FallbackWords();
  const v1::Value value = Select(values, unpacked);
  if (json_) return {client::InputJson(value)};
  std::vector<std::string> words;
  for (const v1::Value& scalar : ScalarsOf(value)) {
    words.push_back(format_ ? format_->Write(scalar) : client::InputText(scalar));
  }
  return words;
}

absl::StatusOr<bool> Placeholder::LimitPrecisions(v1::Spec& spec) const {
  if (!format_ || !format_->Rounds()) return false;
  auto& parameters = *spec.mutable_parameters();
  const auto parameter = std::ranges::find(parameters, name_, &v1::Parameter::name);
  if (parameter == parameters.end() || !IsContinuous(*parameter)) return false;
  if (!parameter->has_real() && !parameter->has_vector() && !parameter->has_mixture()) {
    return absl::InvalidArgumentError(
        InBraces() + ": rounding would move the point off its manifold; use .16e, or no format");
  }
  auto& precisions = *parameter->mutable_precision();
  if (precisions.empty()) precisions.Add();
  bool lowered = false;
  if (!element_) {
    for (v1::Precision& precision : precisions) lowered |= format_->Limit(precision);
  } else if (const int64_t size = LayoutOf(*parameter).rows; size <= kLongestVector) {
    while (precisions.size() < size) *precisions.Add() = precisions[0];
    lowered = format_->Limit(precisions[static_cast<int>(*element_)]);
  }
  return lowered;
}

absl::Status Placeholder::CheckFormats(const Values& values, UnpackedValues& unpacked) const {
  if (!values.contains(name_)) {
    if (allows_absence()) return absl::OkStatus();
    return FieldError(InBraces(), "has no value in this trial; add |else=TEXT or |omit");
  }
  if (is_derived_) {
    const v1::Value& value = values.at(name_);
    const std::string shown = NumberText(value.real());
    if (!std::isfinite(value.real())) return FieldError(InBraces(), "is " + shown);
    if (!format_) return absl::OkStatus();
    return Within(InBraces(), format_->CheckWidth(format_->Write(value), shown));
  }
  if (!format_) return absl::OkStatus();
  for (const v1::Value& scalar : ScalarsOf(Select(values, unpacked))) {
    NATGRAD_RETURN_IF_ERROR(Within(InBraces(), format_->Check(scalar)));
  }
  return absl::OkStatus();
}

}  // namespace natgrad::worker

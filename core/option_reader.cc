#include "core/option_reader.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"

namespace natgrad {
namespace {

constexpr size_t kMaxQuotedBytes = 64;

std::string Printable(const std::string& text) {
  return absl::CHexEscape(text.substr(0, kMaxQuotedBytes));
}

std::string Show(bool flag) { return flag ? "true" : "false"; }
std::string Show(double number) { return NumberText(number); }
std::string Show(const std::string& text) { return absl::StrCat("\"", Printable(text), "\""); }
std::string Show(const std::vector<OptionValue>& /*list*/) { return "a list"; }

}  // namespace

template <typename T, typename Predicate>
std::optional<T> OptionReader::Read(const std::string& name, const std::string& rule,
                                    Predicate obeys) {
  known_.insert(name);
  const auto found = options_.find(name);
  if (found == options_.end()) return std::nullopt;
  const auto& given = found->second.value;
  if (const T* value = std::get_if<T>(&given); value != nullptr && obeys(*value)) return *value;
  const std::string shown = std::visit([](const auto& value) { return Show(value); }, given);
  first_error_.Update(
      FieldError("options." + name, absl::StrCat("must be ", rule, ", but is ", shown)));
  return std::nullopt;
}

std::optional<double> OptionReader::Number(const std::string& name, double least, double greatest) {
  return Read<double>(
      name, absl::StrCat("a number from ", NumberText(least), " to ", NumberText(greatest)),
      [&](double number) { return number >= least && number <= greatest; });
}

std::optional<int64_t> OptionReader::WholeNumber(const std::string& name, int64_t least,
                                                 int64_t greatest) {
  return Read<double>(name, absl::StrCat("a whole number from ", least, " to ", greatest),
                      [&](double number) {
                        return number >= least && number <= greatest &&
                               std::abs(number) <= kMaxInteger && number == std::floor(number);
                      });
}

std::optional<bool> OptionReader::Flag(const std::string& name) {
  return Read<bool>(name, "true or false", [](bool /*flag*/) { return true; });
}

std::optional<std::string> OptionReader::OneOf(const std::string& name,
                                               const std::vector<std::string>& words) {
  return Read<std::string>(
      name, absl::StrCat("one of ", absl::StrJoin(words, ", ")),
      [&](const std::string& word) { return std::ranges::find(words, word) != words.end(); });
}

absl::Status OptionReader::Finish() const {
  if (!first_error_.ok()) return first_error_;
  for (const auto& [name, value] : options_) {
    if (known_.contains(name)) continue;
    return FieldError("options." + Printable(name), absl::StrCat("unknown option; the options are ",
                                                                 absl::StrJoin(known_, ", ")));
  }
  return absl::OkStatus();
}

}  // namespace natgrad

#include "core/support/option_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/status/statusor.h"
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
std::string Show(const std::string& text) { return QuotedOption(text); }
std::string Show(const std::vector<OptionValue>& list) {
  return absl::StrCat("a list of ", list.size());
}

absl::Status WrongValue(const std::string& field, const std::string& rule,
                        const OptionValue& given) {
  const std::string shown = std::visit([](const auto& value) { return Show(value); }, given.value);
  return FieldError(field, absl::StrCat("must be ", rule, ", but is ", shown));
}

absl::StatusOr<std::vector<std::string>> ToNames(const std::string& field, const OptionValue& given,
                                                 int least, int greatest) {
  if (const auto* name = std::get_if<std::string>(&given.value); name != nullptr && least <= 1) {
    return std::vector{*name};
  }
  const auto* list = std::get_if<std::vector<OptionValue>>(&given.value);
  if (list == nullptr || std::ssize(*list) < least || std::ssize(*list) > greatest) {
    const std::string range = least == greatest ? "" : absl::StrCat(least, " to ");
    return WrongValue(field, absl::StrCat("a list of ", range, greatest, " names"), given);
  }
  std::vector<std::string> names;
  for (const OptionValue& element : *list) {
    const auto* name = std::get_if<std::string>(&element.value);
    if (name == nullptr) {
      return WrongValue(absl::StrCat(field, "[", names.size(), "]"), "a name", element);
    }
    names.push_back(*name);
  }
  return names;
}

}  // namespace

std::string QuotedOption(const std::string& text) {
  return absl::StrCat("\"", Printable(text), "\"");
}

template <typename T, typename Predicate>
std::optional<T> OptionReader::Read(const std::string& name, const std::string& rule,
                                    Predicate obeys) {
  known_.insert(name);
  const auto found = options_.find(name);
  if (found == options_.end()) return std::nullopt;
  const auto& given = found->second.value;
  if (const T* value = std::get_if<T>(&given); value != nullptr && obeys(*value)) return *value;
  first_error_.Update(WrongValue("options." + name, rule, found->second));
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

std::optional<std::vector<std::vector<std::string>>> OptionReader::NameLists(
    const std::string& name, int max_lists, int least, int greatest) {
  const auto given = Read<std::vector<OptionValue>>(
      name, absl::StrCat("a list of 1 to ", max_lists, " lists of names"),
      [&](const auto& list) { return !list.empty() && std::ssize(list) <= max_lists; });
  if (!given) return std::nullopt;
  std::vector<std::vector<std::string>> lists;
  for (const OptionValue& element : *given) {
    absl::StatusOr<std::vector<std::string>> names =
        ToNames(absl::StrCat("options.", name, "[", lists.size(), "]"), element, least, greatest);
    if (!names.ok()) {
      first_error_.Update(names.status());
      return std::nullopt;
    }
    lists.push_back(*std::move(names));
  }
  return lists;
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

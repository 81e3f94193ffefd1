#include "cli/import/option_cells.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cpp/text.h"
#include "client/table/cell.h"

namespace natgrad::cli {
namespace {

constexpr int kMostListedOptions = 20;

std::string ListOptions(const v1::Parameter& parameter) {
  const auto& options = OptionsOf(parameter);
  std::string text;
  for (int i = 0; i < options.size() && i < kMostListedOptions; ++i) {
    const std::string plain = client::PlainText(options[i]);
    absl::StrAppend(&text, i == 0 ? "" : ", ",
                    options[i].has_text() ? table::Quoted(plain) : plain);
  }
  if (options.size() <= kMostListedOptions) return text;
  return absl::StrCat(text, " and ", options.size() - kMostListedOptions, " more");
}

std::string Loosely(const std::string& text) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
}

}  // namespace

OptionCells::OptionCells(const v1::Parameter& parameter) : listed_(ListOptions(parameter)) {
  for (const v1::Value& option : OptionsOf(parameter)) {
    const std::string text = client::PlainText(option);
    exact_[option.has_text() ? "'" + text : text] = option;
    if (option.has_real()) numbers_[option.real()] = option;
    if (option.has_integer()) numbers_[static_cast<double>(option.integer())] = option;
    if (option.has_boolean()) exact_[absl::AsciiStrToUpper(text)] = option;
    if (option.has_none()) exact_[""] = option;
    const auto [place, is_new] = loose_.emplace(Loosely(text), option);
    if (!is_new) place->second.Clear();
  }
}

const v1::Value* OptionCells::RoundedTo(double number) const {
  const v1::Value* found = nullptr;
  for (const auto& [exact, option] : numbers_) {
    if (!table::IsRoundingOf(number, exact)) continue;
    if (found != nullptr) return nullptr;
    found = &option;
  }
  return found;
}

absl::StatusOr<v1::Value> OptionCells::Find(const std::string& cell,
                                            table::NumberReader& numbers) const {
  for (const std::string& key : {cell, "'" + cell}) {
    if (const auto found = exact_.find(key); found != exact_.end()) return found->second;
  }
  if (!numbers_.empty()) {
    const absl::StatusOr<double> number = numbers.Read(cell.substr(cell.starts_with("'-") ? 1 : 0));
    if (number.ok() && numbers_.contains(*number)) return numbers_.at(*number);
    if (const v1::Value* option = number.ok() ? RoundedTo(*number) : nullptr) return *option;
  }
  const auto found = loose_.find(Loosely(cell));
  if (found != loose_.end() && found->second.kind_case() != v1::Value::KIND_NOT_SET) {
    return found->second;
  }
  return absl::InvalidArgumentError(table::Quoted(absl::StripPrefix(cell, "'")) +
                                    " is not one of the options: " + listed_);
}

}  // namespace natgrad::cli

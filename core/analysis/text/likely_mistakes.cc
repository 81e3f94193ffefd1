#include "core/analysis/text/likely_mistakes.h"

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad {
namespace {

using Tokens = std::span<const PolynomialToken>;
using Kind = PolynomialToken::Kind;
// For each name, the one line that uses it, or 0 if several do.
using NameLines = absl::flat_hash_map<std::string, int>;

bool IsWord(const PolynomialToken& token) {
  return token.text.size() >= 3 && std::ranges::all_of(token.text, absl::ascii_isalpha);
}

bool Touch(const PolynomialToken& left, const PolynomialToken& right) {
  return left.line == right.line && left.column + std::ssize(left.text) == right.column;
}

// Whether a name is like x1x2, or like ab where a and b are variables too.
bool LooksLikeProduct(const std::string& name, const NameLines& names) {
  const size_t stem = name.find_first_of("0123456789");
  const size_t next = name.find_first_not_of("0123456789", stem);
  if (next != name.npos && next + stem < name.size() &&
      name.compare(next, stem, name, 0, stem) == 0 && absl::ascii_isdigit(name[next + stem])) {
    return true;
  }
  for (size_t split = 1; split < name.size(); ++split) {
    if (names.contains(name.substr(0, split)) && names.contains(name.substr(split))) return true;
  }
  return false;
}

absl::Status CheckPlainName(const PolynomialToken& name, const PolynomialToken& next,
                            const NameLines& names) {
  const auto refuse = [&](const char* cause) { return name.Error(absl::StrCat(name.text, cause)); };
  if (LooksLikeProduct(name.text, names)) {
    return refuse(
        " looks like a product: put * or a space between its factors or, if it is one name, double "
        "quotes around it");
  }
  const std::string lower = absl::AsciiStrToLower(name.text);
  if (lower == "nan" || lower == "inf" || lower == "infinity") {
    return refuse(" is no finite number; if it is a name, put double quotes around it");
  }
  if (IsWord(name) && next.Is('(') && Touch(name, next)) {
    return refuse(" looks like a function, and there are none; if it is a factor, put * after it");
  }
  return absl::OkStatus();
}

// Whether a line has nothing but names that no other line uses, with a word among them.
bool LooksLikeTitle(Tokens line, const NameLines& names) {
  return std::ranges::any_of(line, IsWord) &&
         std::ranges::all_of(line, [&](const PolynomialToken& token) {
           return token.kind == Kind::kName && names.at(token.text) != 0;
         });
}

// Whether a line is like "x1 x2 -1.5", a row of a table of couplings.
bool EndsWithCoefficient(Tokens line) {
  if (line.size() < 3 || line.back().kind != Kind::kNumber) return false;
  const Tokens names = line.first(line.size() - 2);
  const PolynomialToken& sign = line[names.size()];
  return std::ranges::all_of(names, &PolynomialToken::named) && (sign.Is('+') || sign.Is('-')) &&
         !Touch(names.back(), sign) && Touch(sign, line.back());
}

absl::Status CheckLines(Tokens text, const NameLines& names) {
  if (text.empty() || text.front().line == text.back().line) return absl::OkStatus();
  for (auto first = text.begin(), last = first; first != text.end(); first = last) {
    while (last != text.end() && last->line == first->line) ++last;
    const bool continues =
        first != text.begin() && first[-1].kind == Kind::kSymbol && !first[-1].Is(')');
    if (continues) continue;
    if (LooksLikeTitle({first, last}, names)) {
      return first->Error("the line looks like a title: put # in front or, if it is a term, a 1");
    }
    if (EndsWithCoefficient({first, last})) {
      return last[-2].Error(
          "a coefficient stands first; to add a constant, put a space after its sign");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RefuseLikelyMistakes(std::span<const PolynomialToken> tokens) {
  const Tokens text = tokens.first(tokens.size() - 1);
  NameLines names;
  for (const PolynomialToken& token : text) {
    if (!token.named()) continue;
    int& line = names.try_emplace(token.text, token.line).first->second;
    if (line != token.line) line = 0;
  }
  NATGRAD_RETURN_IF_ERROR(CheckLines(text, names));
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i].kind != Kind::kName) continue;
    NATGRAD_RETURN_IF_ERROR(CheckPlainName(text[i], tokens[i + 1], names));
  }
  return absl::OkStatus();
}

}  // namespace natgrad

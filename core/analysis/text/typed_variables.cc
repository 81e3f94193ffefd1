#include "core/analysis/text/typed_variables.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace natgrad {
namespace {

using NameSet = absl::flat_hash_set<std::string>;

constexpr char kDigits[] = "0123456789";

// Moves the names and stars of the "bits:" lines out of the tokens.
absl::StatusOr<std::vector<PolynomialToken>> TakeDeclarations(
    std::vector<PolynomialToken>& tokens) {
  std::vector<PolynomialToken> declared;
  std::vector<PolynomialToken> kept;
  bool declaring = false;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    PolynomialToken& token = tokens[i];
    const bool first = i == 0 || token.starts_line;
    if (first && tokens[i + 1].Is(':')) {
      if (!absl::EqualsIgnoreCase(token.text, "bits")) {
        return token.Error("only \"bits:\" declares variables; all others are spins");
      }
      declaring = true;
      ++i;
    } else if (first || !declaring) {
      declaring = false;
      kept.push_back(std::move(token));
    } else if (token.named() || (token.Is('*') && tokens[i - 1].Is(':'))) {
      declared.push_back(token);
    } else if (!token.Is(',')) {
      return token.Error("expected a name; end the list of bits with a semicolon or a new line");
    }
  }
  kept.push_back(std::move(tokens.back()));
  tokens = std::move(kept);
  return declared;
}

// Whether it is like x1x2, or like ab where a and b are variables too.
bool LooksLikeProduct(const std::string& name, const NameSet& names) {
  const size_t stem = name.find_first_of(kDigits);
  const size_t next = name.find_first_not_of(kDigits, stem);
  if (next != name.npos && next + stem < name.size() &&
      name.compare(next, stem, name, 0, stem) == 0 && absl::ascii_isdigit(name[next + stem])) {
    return true;
  }
  for (size_t split = 1; split < name.size(); ++split) {
    if (names.contains(name.substr(0, split)) && names.contains(name.substr(split))) return true;
  }
  return false;
}

// A title or a note would pass for a product of variables. What gives it away is a line of nothing
// but names, with a word among them, none of which any other line uses.
absl::Status RefuseProse(const std::vector<PolynomialToken>& tokens) {
  const std::span<const PolynomialToken> text(tokens.data(), tokens.size() - 1);
  if (text.empty() || text.front().line == text.back().line) return absl::OkStatus();
  absl::flat_hash_map<std::string, int> only_line;  // 0 for a name on several.
  for (const PolynomialToken& token : text) {
    int& line = only_line.try_emplace(token.text, token.line).first->second;
    if (line != token.line) line = 0;
  }
  const auto is_stray = [&](const PolynomialToken& token) {
    return token.kind == PolynomialToken::Kind::kName && only_line.at(token.text) != 0;
  };
  const auto is_word = [](const PolynomialToken& token) {
    return token.text.size() >= 3 && std::ranges::all_of(token.text, absl::ascii_isalpha);
  };
  for (auto first = text.begin(), last = first; first != text.end(); first = last) {
    while (last != text.end() && last->line == first->line) ++last;
    const bool continues = first != text.begin() &&
                           first[-1].kind == PolynomialToken::Kind::kSymbol && !first[-1].Is(')');
    if (!continues && std::all_of(first, last, is_stray) && std::any_of(first, last, is_word)) {
      return first->Error("the line looks like a title: put # in front or, if it is a term, a 1");
    }
  }
  return absl::OkStatus();
}

// Each run of digits gets its length in front, so that numbers compare as numbers.
std::string SortingKey(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const size_t digits = std::min(name.find_first_not_of(kDigits), name.size());
    if (digits > 0) absl::StrAppend(&key, absl::Dec(digits, absl::kZeroPad3));
    key += name.substr(0, std::max<size_t>(digits, 1));
    name.remove_prefix(std::max<size_t>(digits, 1));
  }
  return key;
}

std::string ArrayOf(const std::string& name) { return name.substr(0, name.find('[')); }

absl::Status MarkBits(const std::vector<PolynomialToken>& declared,
                      std::vector<TypedVariable>& variables) {
  NameSet known;
  for (const TypedVariable& variable : variables)
    known.insert({variable.name, ArrayOf(variable.name)});
  NameSet bits;
  bool all = false;
  for (const PolynomialToken& token : declared) {
    all |= !token.named();
    if (token.named() && !known.contains(token.text)) {
      return token.Error(absl::StrCat("the polynomial has no variable \"", token.text, "\""));
    }
    bits.insert(token.text);
  }
  for (TypedVariable& variable : variables) {
    variable.bit = all || bits.contains(variable.name) || bits.contains(ArrayOf(variable.name));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<TypedVariable>> ExtractVariables(std::vector<PolynomialToken>& tokens) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<PolynomialToken> declared, TakeDeclarations(tokens));
  NATGRAD_RETURN_IF_ERROR(RefuseProse(tokens));
  NameSet names;
  std::vector<std::pair<std::string, const PolynomialToken*>> first_uses;
  for (const PolynomialToken& token : tokens) {
    if (!token.named() || !names.insert(token.text).second) continue;
    if (names.size() > kMaxTypedVariables) {
      return token.Error(absl::StrCat("there are more than ", kMaxTypedVariables, " variables"));
    }
    first_uses.emplace_back(SortingKey(token.text), &token);
  }
  std::ranges::sort(first_uses);
  std::vector<TypedVariable> variables;
  for (const auto& [key, token] : first_uses) {
    if (token->kind == PolynomialToken::Kind::kName && LooksLikeProduct(token->text, names)) {
      return token->Error(absl::StrCat(token->text,
                                       " looks like a product: put * or a space between its ",
                                       "factors or, if it is one name, double quotes around it"));
    }
    variables.push_back({token->text});
  }
  NATGRAD_RETURN_IF_ERROR(MarkBits(declared, variables));
  return variables;
}

}  // namespace natgrad

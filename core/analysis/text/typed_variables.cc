#include "core/analysis/text/typed_variables.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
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
  variables.reserve(first_uses.size());
  for (const auto& [key, token] : first_uses) variables.push_back({token->text});
  NATGRAD_RETURN_IF_ERROR(MarkBits(declared, variables));
  return variables;
}

}  // namespace natgrad

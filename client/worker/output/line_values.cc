#include "client/worker/output/line_values.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/table/cell.h"
#include "client/worker/output/printed_text.h"
#include "client/worker/output/tokens.h"

namespace natgrad::worker {
namespace {

// Up to this many stars are a bullet or a footnote's mark, not a Fortran field that overflowed.
// Both limits are judgements about what programs print.
constexpr size_t kLongestMarkOfStars = 3;
// Up to this many stars on both sides of a number are emphasis.
constexpr size_t kLongestEmphasisOfStars = 5;

// A line's tokens, and questions about the one at an index. An index may lie outside the line.
class TokenLine {
 public:
  using enum Token::Kind;

  explicit TokenLine(absl::string_view line) : tokens_(Tokenize(line)) {}

  int size() const { return static_cast<int>(tokens_.size()); }
  bool Is(int i, Token::Kind kind) const { return Has(i) && tokens_[i].kind == kind; }
  absl::string_view Text(int i) const { return Has(i) ? tokens_[i].text : ""; }

  // The "=" or ":" in front of the token, or zero.
  char SeparatorBefore(int i) const { return Is(i - 1, kSeparator) ? Text(i - 1).back() : '\0'; }

  absl::string_view LabelOf(int i) const {
    const int label = Is(i - 1, kSeparator) ? i - 2 : i - 1;
    return Is(label, kWord) ? Text(label) : "";
  }

  int LastEqualsSign() const {
    int i = size() - 1;
    while (i >= 0 && SeparatorBefore(i + 1) != '=') --i;
    return i;
  }

  bool IsMissingValue(int i) const {
    if (Is(i, kWord)) return !Is(i + 1, kSeparator) && (IsFailure(i) || IsWordForNoValue(i));
    if (Is(i, kStars)) return IsOverflow(i);
    if (Is(i, kEmptyList)) return i == 0 || Is(i - 1, kSeparator);
    if (!Is(i, kDashes)) return false;
    if (size() == 1) return Text(i) == "--";
    const bool is_rule = Text(i).size() > 2 && Text(i)[0] == '-';
    const bool opens_cell = Text(i - 1) == "|" && tokens_[i].follows_space;
    return !is_rule && (Is(i - 1, kSeparator) || Text(i - 1) == "[" || opens_cell) && EndsField(i);
  }

  // Whether the token is an error in place of a value, as in "stress = ERROR (code 3)".
  bool IsFailure(int i) const {
    static const RE2 failure("(?i)error|overflow|invalid|fail(?:ed|ure)?", RE2::Latin1);
    if (!Is(i - 1, kSeparator) || !Matches(Text(i), failure)) return false;
    return SeparatorBefore(i) == '=' || !Has(i + 1) || Text(i + 1) == "(" || Text(i + 1) == "[";
  }

  // Whether the token, or the end of the line, says that there is nothing under its label.
  bool SaysNothing(int i) const {
    static const RE2 nothing(R"((?i)|none|null|nil|nothing|n/a|\[\]|--?)", RE2::Latin1);
    return Is(i - 1, kSeparator) && Matches(Text(i), nothing);
  }

  // Whether the token is the empty value of a label that never has a result, as in "Warnings:
  // none".
  bool IsRemark(int i) const {
    static const RE2 label(
        R"((?i)(?:.*\W)?(?:errors|violations|limits|bounds|flags|file|solver|limiter|stderr|)"
        "traceback|failed|missing|(?:warning|exception|failure|note|remark|comment|message|reason|"
        "issue|problem)s?)|"
        R"((?:active|violated) constraints|constraints violated|(?:failed|missing) \w+s)",
        RE2::Latin1);
    return SaysNothing(i) && Matches(absl::StrCat(Text(i - 3), " ", Text(i - 2)), label);
  }

  // Whether the token reads like a status, as JSON's "error": null and a report's "error: none" do,
  // and Python's error = None does not.
  bool IsWrittenAsStatus(int i) const {
    const bool label_is_quoted = Text(i - 1).size() > 1;
    return SeparatorBefore(i) == ':' &&
           (label_is_quoted || Text(i) == "none" || Text(i) == "null" || Text(i) == "nil");
  }

 private:
  bool Has(int i) const { return i >= 0 && i < size(); }
  bool EndsField(int i) const { return !Has(i + 1) || Is(i + 1, kFieldEnd); }

  // Whether the token is a word such as None or "missing" that is not part of a sentence.
  bool IsWordForNoValue(int i) const {
    static const RE2 no_value(absl::StrCat(table::kNoValuePattern, "|failed|diverged"),
                              RE2::Latin1);
    static const RE2 of_programs("None|null|NA|N/A|n/a|#.*", RE2::Latin1);
    static const RE2 of_prose("(?i)none|nothing|missing|masked|failed|diverged", RE2::Latin1);
    static const RE2 plain_word("[a-z]{4,}", RE2::Latin1);
    static const RE2 denied(R"((?i)(?:(?:.* )?(?:none|nothing)(?: \w+)?|.*\bno \w+(?: \w+)?) )"
                            "(?:failed|missing|diverged)",
                            RE2::Latin1);
    if (!Matches(Text(i), no_value)) return false;
    if (SeparatorBefore(i) == '=') return true;
    if (Matches(absl::StrCat(Text(i - 3), " ", Text(i - 2), " ", Text(i - 1), " ", Text(i)),
                denied)) {
      return false;
    }
    // The first word of a line may have a capital because it opens a sentence.
    if (!Is(i + 1, kWord) || (i > 0 && Matches(Text(i), of_programs))) return true;
    // One more word may be the value's unit, and two make a sentence.
    if (Is(i + 2, kWord)) return false;
    if (Text(i) == "None" || Text(i) == "none") return !Matches(Text(i + 1), plain_word);
    return SeparatorBefore(i) == ':' || !Matches(Text(i), of_prose);
  }

  // Whether the stars are a number that was too wide: Fortran fills such a field with stars.
  bool IsOverflow(int i) const {
    const size_t stars = Text(i).size();
    if (IsDecoration(i)) return false;
    if (stars == 1) return Is(i - 1, kSeparator) && !Has(i + 1);
    // Two stars that touch a word or a number set it in bold.
    const bool stands_apart = (tokens_[i].follows_space || Is(i - 1, kSeparator)) &&
                              (!Has(i + 1) || tokens_[i + 1].follows_space);
    return stars > 2 || stands_apart;
  }

  // Whether the stars only decorate: around a title or a number, before a sentence, or after a
  // labelled number.
  bool IsDecoration(int i) const {
    const int last = size() - 1;
    if (i != 0 && i != last) return false;
    const size_t stars = Text(i).size();
    if (Is(0, kStars) && Is(last, kStars) && !Is(last - 1, kSeparator)) {
      if (std::ranges::count(tokens_, kWord, &Token::kind) > 0 &&
          std::ranges::count(tokens_, kStars, &Token::kind) == 2) {
        return true;
      }
      if (size() == 3 && Is(1, kNumber) && stars <= kLongestEmphasisOfStars) return true;
    }
    if (i == 0) return Is(1, kWord) && (stars <= kLongestMarkOfStars || size() > 2);
    return stars <= kLongestMarkOfStars && Is(i - 2, kSeparator) && Is(i - 1, kNumber) &&
           absl::StrContains(Text(i - 1), '.');
  }

  std::vector<Token> tokens_;
};

LineValue::Kind KindOfMissingValue(const TokenLine& line, int i) {
  static const RE2 status_or_quantity("(?i)error|violation|limit|bound", RE2::Latin1);
  if (!line.SaysNothing(i) || !Matches(line.LabelOf(i), status_or_quantity)) {
    return LineValue::Kind::kMissing;
  }
  return line.IsWrittenAsStatus(i) ? LineValue::Kind::kEmptyStatus
                                   : LineValue::Kind::kEmptyQuantity;
}

}  // namespace

LineValues ValuesOfLine(absl::string_view line) {
  const TokenLine tokens(line);
  const int last_equals_sign = tokens.LastEqualsSign();
  LineValues found;
  for (int i = 0; i < tokens.size(); ++i) {
    if (tokens.Is(i, Token::Kind::kNumber)) {
      found.values.push_back({LineValue::Kind::kNumber, tokens.Text(i), tokens.LabelOf(i)});
      found.has_later_label = false;
    } else if (tokens.Is(i, Token::Kind::kSeparator)) {
      found.has_later_label |= tokens.Is(i - 1, Token::Kind::kWord) && !tokens.IsRemark(i + 1);
    } else if (tokens.IsMissingValue(i) && !tokens.IsRemark(i)) {
      found.values.push_back({KindOfMissingValue(tokens, i), tokens.Text(i), tokens.LabelOf(i)});
      found.has_later_label = false;
      // The rest of the line is the failure's reason or code.
      if (tokens.IsFailure(i) && i > last_equals_sign) return found;
    }
  }
  const int end = tokens.size();
  const bool is_rule = end < 2 || tokens.Is(end - 2, Token::Kind::kDashes);
  if (!is_rule && !tokens.IsRemark(end)) found.open_separator = tokens.SeparatorBefore(end);
  return found;
}

}  // namespace natgrad::worker

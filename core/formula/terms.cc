#include "core/formula/terms.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/formula/limits.h"
#include "core/formula/tokens.h"

namespace natgrad::formula {
namespace {

std::optional<double> NumberOf(const OptionLabel& label) {
  if (const bool* flag = std::get_if<bool>(&label)) return *flag ? 1 : 0;
  if (const double* number = std::get_if<double>(&label)) return *number;
  return std::nullopt;
}

bool HasOnlyNumbers(const Term& choice) {
  return std::ranges::all_of(*choice.options,
                             [](const OptionLabel& label) { return NumberOf(label).has_value(); });
}

std::string LabelText(const OptionLabel& label) {
  if (const bool* flag = std::get_if<bool>(&label)) return *flag ? "true" : "false";
  if (const double* number = std::get_if<double>(&label)) return NumberText(*number);
  if (const std::string* text = std::get_if<std::string>(&label)) return Quoted(*text);
  return "none";
}

std::string OptionsText(const std::vector<OptionLabel>& options) {
  constexpr size_t kShown = 20;
  std::string text;
  for (size_t i = 0; i < std::min(options.size(), kShown); ++i) {
    absl::StrAppend(&text, i == 0 ? "" : ", ", LabelText(options[i]));
  }
  if (options.size() > kShown) absl::StrAppend(&text, " and ", options.size() - kShown, " more");
  return text;
}

// The step from each number to the next, if OnLine gives every one of them exactly. Such options
// are linear in their index, and so a rule on them can be linear.
std::optional<double> EvenStep(const std::vector<double>& numbers) {
  const double step = numbers.size() > 1 ? numbers[1] - numbers[0] : 0;
  for (size_t i = 0; i < numbers.size(); ++i) {
    // A compiler must not fuse the product with the sum, since the expression does not.
    const volatile double offset = step * i;
    if (offset + numbers[0] != numbers[i]) return std::nullopt;
  }
  return step;
}

int OnLine(int index_node, double first, double step, ExpressionBuilder& nodes) {
  int node = index_node;
  if (step != 1) node = nodes.Add(Operation::kMultiply, nodes.Constant(step), node);
  return first == 0 ? node : nodes.Add(Operation::kAdd, node, nodes.Constant(first));
}

int FromTable(int index_node, const std::vector<double>& numbers, ExpressionBuilder& nodes) {
  // Each later number takes over from its own index on.
  int node = nodes.Constant(numbers[0]);
  for (size_t i = 1; i < numbers.size(); ++i) {
    const int is_earlier = nodes.Add(Operation::kBelow, index_node, nodes.Constant(i - 0.5));
    node = nodes.Add(Operation::kIf, is_earlier, node, nodes.Constant(numbers[i]));
  }
  return node;
}

}  // namespace

absl::Status TermBuilder::Error(std::string_view source, std::string_view cause) const {
  return ErrorAt(text_, source.data() - text_.data(), cause);
}

absl::Status TermBuilder::CheckRoom(std::string_view source, int64_t more) const {
  if (nodes_.work() + spent_ + more <= kMaxFormulaSize) return absl::OkStatus();
  return Error(source, absl::StrCat("the formula has more than ", kMaxFormulaSize,
                                    " numbers and operations once its arrays and derived values "
                                    "are written out"));
}

absl::Status TermBuilder::Spend(std::string_view source, int64_t elements) {
  spent_ += elements;
  return CheckRoom(source, 0);
}

absl::StatusOr<Term> TermBuilder::AsNumber(const Term& term) {
  if (term.kind == Term::Kind::kLabel) {
    return Error(term.source,
                 LabelText(*term.literal) +
                     " is not a number; it can only be compared with a choice, by == or !=");
  }
  Term number{.nodes = term.nodes, .shape = term.shape, .source = term.source};
  if (term.kind != Term::Kind::kChoice) return number;
  if (!HasOnlyNumbers(term)) {
    return Error(term.source,
                 Quoted(term.source) +
                     " is not a number; compare it by == or != with one of its options: " +
                     OptionsText(*term.options));
  }
  std::vector<double> numbers;
  numbers.reserve(term.options->size());
  for (const OptionLabel& option : *term.options) numbers.push_back(*NumberOf(option));
  const std::optional<double> step = EvenStep(numbers);
  for (int& node : number.nodes) {
    NATGRAD_RETURN_IF_ERROR(CheckRoom(term.source, 0));
    node = step ? OnLine(node, numbers[0], *step, nodes_) : FromTable(node, numbers, nodes_);
  }
  return number;
}

absl::StatusOr<Term> TermBuilder::AsCondition(const Term& term) {
  if (term.kind == Term::Kind::kCondition) return term;
  NATGRAD_ASSIGN_OR_RETURN(Term number, AsNumber(term));
  if (IsTruthValue(term) && term.options->size() == 2 && (*term.options)[0] != (*term.options)[1]) {
    return HasIndex(term, std::get<bool>((*term.options)[0]) ? 0 : 1);
  }
  return Combine(Operation::kUnequal, Term::Kind::kCondition,
                 {std::move(number), {.nodes = {nodes_.Constant(0)}}});
}

absl::Status TermBuilder::CheckSingle(const Term& term) const {
  if (term.shape.empty()) return absl::OkStatus();
  return Error(term.source, Quoted(term.source) + " is " + ShapeText(term.shape) +
                                ", but one value is needed; take an element, as in x[0], or use "
                                "sum, mean, min, max or dot");
}

absl::StatusOr<Term> TermBuilder::Combine(Operation operation, Term::Kind kind,
                                          const std::vector<Term>& operands) {
  const Term* widest = &operands[0];
  for (const Term& operand : operands) {
    if (widest->shape.empty() && !operand.shape.empty()) widest = &operand;
    if (!operand.shape.empty() && operand.shape != widest->shape) {
      return Error(operand.source, Quoted(operand.source) + " is " + ShapeText(operand.shape) +
                                       ", but " + Quoted(widest->source) + " is " +
                                       ShapeText(widest->shape));
    }
  }
  NATGRAD_RETURN_IF_ERROR(CheckRoom(widest->source, std::ssize(widest->nodes)));
  Term result{.kind = kind, .shape = widest->shape, .source = widest->source};
  for (size_t i = 0; i < widest->nodes.size(); ++i) {
    std::array<int, 3> elements = {};
    for (size_t k = 0; k < operands.size(); ++k) {
      elements[k] = operands[k].nodes[operands[k].shape.empty() ? 0 : i];
    }
    result.nodes.push_back(nodes_.Add(operation, elements[0], elements[1], elements[2]));
  }
  return result;
}

absl::StatusOr<Term> TermBuilder::Arithmetic(Operation operation,
                                             const std::vector<const Term*>& operands) {
  std::vector<Term> numbers;
  for (const Term* operand : operands) {
    NATGRAD_ASSIGN_OR_RETURN(numbers.emplace_back(), AsNumber(*operand));
  }
  return Combine(operation, Term::Kind::kNumber, numbers);
}

absl::StatusOr<Term> TermBuilder::Logic(Operation operation,
                                        const std::vector<const Term*>& operands) {
  std::vector<Term> conditions;
  for (const Term* operand : operands) {
    NATGRAD_ASSIGN_OR_RETURN(conditions.emplace_back(), AsCondition(*operand));
  }
  return Combine(operation, Term::Kind::kCondition, conditions);
}

absl::StatusOr<Term> TermBuilder::Compare(std::string_view relation, const Term& left,
                                          const Term& right) {
  const bool is_equality = relation == "==" || relation == "!=";
  const bool left_is_choice = left.kind == Term::Kind::kChoice;
  const Term& choice = left_is_choice ? left : right;
  const Term& other = left_is_choice ? right : left;
  if (is_equality && choice.kind == Term::Kind::kChoice) {
    const bool is_option = other.kind == Term::Kind::kLabel ||
                           (other.shape.empty() && nodes_.ConstantAt(other.nodes[0]));
    const bool by_label =
        other.kind == Term::Kind::kChoice && !(HasOnlyNumbers(left) && HasOnlyNumbers(right));
    if (is_option || by_label) {
      NATGRAD_ASSIGN_OR_RETURN(Term same,
                               is_option ? IsOption(choice, other) : SameOption(left, right));
      if (relation == "==") return same;
      return Logic(Operation::kNot, {&same});
    }
  }
  NATGRAD_ASSIGN_OR_RETURN(Term first, AsNumber(left));
  NATGRAD_ASSIGN_OR_RETURN(Term second, AsNumber(right));
  if (relation.starts_with('>')) std::swap(first, second);
  Operation operation = relation.ends_with('=') ? Operation::kAtMost : Operation::kBelow;
  if (is_equality) operation = relation == "==" ? Operation::kEqual : Operation::kUnequal;
  return Combine(operation, Term::Kind::kCondition, {std::move(first), std::move(second)});
}

absl::StatusOr<Term> TermBuilder::IsOption(const Term& choice, const Term& option) {
  OptionLabel label;
  if (option.kind == Term::Kind::kLabel) {
    label = *option.literal;
  } else if (const double number = *nodes_.ConstantAt(option.nodes[0]);
             option.kind == Term::Kind::kCondition) {
    label = number != 0;
  } else {
    label = number;
  }
  const std::vector<OptionLabel>& options = *choice.options;
  auto found = std::ranges::find(options, label);
  // As in Python, true equals 1 and false equals 0.
  if (found == options.end() && NumberOf(label)) {
    found = std::ranges::find(options, NumberOf(label), NumberOf);
  }
  if (found == options.end()) {
    return Error(option.source, LabelText(label) + " is not an option of " + Quoted(choice.source) +
                                    ", which has " + OptionsText(options));
  }
  return HasIndex(choice, found - options.begin());
}

absl::StatusOr<Term> TermBuilder::HasIndex(const Term& choice, int index) {
  return Combine(Operation::kIsOption, Term::Kind::kCondition,
                 {choice, {.nodes = {nodes_.Constant(index)}}});
}

absl::StatusOr<Term> TermBuilder::SameOption(const Term& left, const Term& right) {
  NATGRAD_RETURN_IF_ERROR(Spend(left.source, left.options->size() + right.options->size()));
  std::map<OptionLabel, int> right_indices;
  for (int i = 0; i < std::ssize(*right.options); ++i)
    right_indices.emplace((*right.options)[i], i);
  // As a number, it has no value if either choice is absent, which `and` would not ensure.
  std::optional<Term> matches;
  for (int i = 0; i < std::ssize(*left.options); ++i) {
    const auto found = right_indices.find((*left.options)[i]);
    if (found == right_indices.end()) continue;
    NATGRAD_ASSIGN_OR_RETURN(const Term in_left, HasIndex(left, i));
    NATGRAD_ASSIGN_OR_RETURN(const Term in_right, HasIndex(right, found->second));
    NATGRAD_ASSIGN_OR_RETURN(Term match, Arithmetic(Operation::kMultiply, {&in_left, &in_right}));
    if (matches) {
      NATGRAD_ASSIGN_OR_RETURN(match, Arithmetic(Operation::kAdd, {&*matches, &match}));
    }
    matches = std::move(match);
  }
  if (matches) return HasIndex(*matches, 1);
  return Error(right.source, Quoted(right.source) + " has no option in common with " +
                                 Quoted(left.source) + ", which has " + OptionsText(*left.options));
}

bool IsTruthValue(const Term& term) {
  if (term.kind != Term::Kind::kChoice) return term.kind == Term::Kind::kCondition;
  return std::ranges::all_of(*term.options, [](const OptionLabel& option) {
    return std::holds_alternative<bool>(option);
  });
}

std::string ShapeText(const std::vector<int>& shape) {
  if (shape.size() == 1) return absl::StrCat("an array of ", shape[0]);
  return absl::StrCat("a ", shape[0], " by ", shape[1], " matrix");
}

}  // namespace natgrad::formula

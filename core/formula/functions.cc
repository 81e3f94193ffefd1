#include "core/formula/functions.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "core/formula/tokens.h"

namespace natgrad::formula {
namespace {

using Arguments = std::vector<const Term*>;

// The functions that are one operation, on numbers or on each element of an array.
constexpr std::array<std::pair<std::string_view, Operation>, 22> kPlainFunctions = {{
    {"abs", Operation::kAbs},     {"sign", Operation::kSign},   {"floor", Operation::kFloor},
    {"ceil", Operation::kCeil},   {"round", Operation::kRound}, {"sqrt", Operation::kSqrt},
    {"pow", Operation::kPower},   {"hypot", Operation::kHypot}, {"exp", Operation::kExp},
    {"log", Operation::kLog},     {"log2", Operation::kLog2},   {"log10", Operation::kLog10},
    {"sin", Operation::kSin},     {"cos", Operation::kCos},     {"tan", Operation::kTan},
    {"asin", Operation::kAsin},   {"acos", Operation::kAcos},   {"atan", Operation::kAtan},
    {"atan2", Operation::kAtan2}, {"sinh", Operation::kSinh},   {"cosh", Operation::kCosh},
    {"tanh", Operation::kTanh},
}};

absl::Status CheckArgumentCount(std::string_view name, const Arguments& arguments, int count,
                                const TermBuilder& builder) {
  if (std::ssize(arguments) == count) return absl::OkStatus();
  return builder.Error(
      name, absl::StrCat(Quoted(name), " takes ", count, count == 1 ? " argument" : " arguments",
                         ", not ", arguments.size()));
}

// The elements of all arguments, as numbers.
absl::StatusOr<std::vector<int>> AllElements(const Arguments& arguments, TermBuilder& builder) {
  std::vector<int> elements;
  for (const Term* argument : arguments) {
    NATGRAD_ASSIGN_OR_RETURN(const Term number, builder.AsNumber(*argument));
    elements.insert(elements.end(), number.nodes.begin(), number.nodes.end());
    NATGRAD_RETURN_IF_ERROR(builder.CheckRoom(argument->source, std::ssize(elements)));
  }
  return elements;
}

// Adds from left to right, as a user who writes out the sum would.
absl::StatusOr<Term> Sum(const Arguments& arguments, bool takes_mean, TermBuilder& builder) {
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<int> elements, AllElements(arguments, builder));
  ExpressionBuilder& nodes = builder.nodes();
  int sum = elements[0];
  for (size_t i = 1; i < elements.size(); ++i) sum = nodes.Add(Operation::kAdd, sum, elements[i]);
  if (takes_mean) sum = nodes.Add(Operation::kDivide, sum, nodes.Constant(elements.size()));
  return Term{.nodes = {sum}};
}

// A balanced tree, so that each split into pieces halves the work that is left.
absl::StatusOr<Term> Extreme(Operation operation, const Arguments& arguments,
                             TermBuilder& builder) {
  NATGRAD_ASSIGN_OR_RETURN(std::vector<int> elements, AllElements(arguments, builder));
  for (size_t stride = 1; stride < elements.size(); stride *= 2) {
    for (size_t i = 0; i + stride < elements.size(); i += 2 * stride) {
      elements[i] = builder.nodes().Add(operation, elements[i], elements[i + stride]);
    }
  }
  return Term{.nodes = {elements[0]}};
}

absl::StatusOr<Term> Dot(const Arguments& arguments, TermBuilder& builder) {
  for (const Term* argument : arguments) {
    if (argument->shape.empty()) {
      return builder.Error(
          argument->source,
          Quoted(argument->source) + " is not an array; dot takes two, as in dot(x, [1, 2, 3])");
    }
  }
  NATGRAD_ASSIGN_OR_RETURN(const Term products,
                           builder.Arithmetic(Operation::kMultiply, arguments));
  return Sum({&products}, /*takes_mean=*/false, builder);
}

absl::StatusOr<Term> If(const Arguments& arguments, TermBuilder& builder) {
  const bool is_condition = IsTruthValue(*arguments[1]) && IsTruthValue(*arguments[2]);
  std::vector<Term> operands;
  for (const Term* argument : arguments) {
    NATGRAD_ASSIGN_OR_RETURN(Term operand, operands.empty() || is_condition
                                               ? builder.AsCondition(*argument)
                                               : builder.AsNumber(*argument));
    operands.push_back(std::move(operand));
  }
  return builder.Combine(Operation::kIf,
                         is_condition ? Term::Kind::kCondition : Term::Kind::kNumber, operands);
}

}  // namespace

absl::StatusOr<Term> CallFunction(std::string_view name, const Arguments& arguments,
                                  TermBuilder& builder) {
  if (name == "sum" || name == "mean") return Sum(arguments, name == "mean", builder);
  if (name == "min") return Extreme(Operation::kMin, arguments, builder);
  if (name == "max") return Extreme(Operation::kMax, arguments, builder);
  if (name == "dot") {
    NATGRAD_RETURN_IF_ERROR(CheckArgumentCount(name, arguments, 2, builder));
    return Dot(arguments, builder);
  }
  if (name == "if") {
    NATGRAD_RETURN_IF_ERROR(CheckArgumentCount(name, arguments, 3, builder));
    return If(arguments, builder);
  }
  for (const auto& [known, operation] : kPlainFunctions) {
    if (name != known) continue;
    NATGRAD_RETURN_IF_ERROR(CheckArgumentCount(name, arguments, OperandCount(operation), builder));
    return builder.Arithmetic(operation, arguments);
  }
  std::string names = "if, min, max, sum, mean, dot";
  for (const auto& function : kPlainFunctions) names.append(", ").append(function.first);
  return builder.Error(name, Quoted(name) + " is not a function; the functions are " + names);
}

}  // namespace natgrad::formula

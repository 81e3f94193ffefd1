#include "core/formula/evaluation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

namespace natgrad::formula {
namespace {

// Room for something of each node. A thread keeps it, so that an evaluation allocates nothing.
struct Workspace {
  std::vector<double> values;
  std::vector<double> adjoints;
  std::vector<char> absent;
};

Workspace& WorkspaceFor(const Expression& expression) {
  thread_local Workspace workspace;
  if (workspace.values.size() < expression.nodes.size()) {
    workspace.values.resize(expression.nodes.size());
    workspace.absent.resize(expression.nodes.size());
  }
  return workspace;
}

// Computes every node, also in branches that are not taken, since no operation has side effects.
template <typename ReadInput>
double ComputeValues(const Expression& expression, ReadInput read_input, double* values) {
  double* next = values;
  for (const Node& node : expression.nodes) {
    const auto [a, b, c] = node.operands;
    if (node.operation == Operation::kInput) {
      *next++ = read_input(node.input);
    } else if (node.operation == Operation::kConstant) {
      *next++ = node.constant;
    } else {
      *next++ = Apply(node.operation, values[a], values[b], values[c]);
    }
  }
  return next[-1];
}

// Whether an operand gives the operation's value, whatever the other operand is.
bool Decides(Operation operation, double operand) {
  if (operation == Operation::kAnd) return operand == 0;
  if (operation == Operation::kOr) return operand != 0;
  return operation == Operation::kExcessOfBoth && !(operand <= 0);
}

// As ComputeValues, and tracks which nodes have no value. Returns whether the last node has one.
bool ComputeValuesWithAbsences(const Expression& expression, FormulaValues inputs,
                               Workspace& workspace) {
  std::vector<double>& values = workspace.values;
  std::vector<char>& absent = workspace.absent;
  for (size_t i = 0; i < expression.nodes.size(); ++i) {
    const Node& node = expression.nodes[i];
    const auto [a, b, c] = node.operands;
    if (node.operation == Operation::kInput) {
      values[i] = inputs.numbers[node.input];
      absent[i] = static_cast<char>((*inputs.absent)[node.input]);
    } else if (node.operation == Operation::kConstant) {
      values[i] = node.constant;
      absent[i] = false;
    } else if (node.operation == Operation::kIf) {
      const int taken = values[a] != 0 ? b : c;
      values[i] = values[taken];
      absent[i] = absent[a] || absent[taken];
    } else if (!absent[a] && (OperandCount(node.operation) == 1 || !absent[b])) {
      values[i] = Apply(node.operation, values[a], values[b], 0);
      absent[i] = false;
    } else {
      const int other = absent[a] ? b : a;
      values[i] = values[other];
      absent[i] = absent[other] || !Decides(node.operation, values[other]);
    }
  }
  return !absent[expression.nodes.size() - 1];
}

// The derivatives of an operation with respect to its operands, of which `a` and `b` are the first.
std::array<double, 3> Partials(Operation operation, double a, double b, double value) {
  using enum Operation;
  // clang-format off
  switch (operation) {
    case kConstant: case kInput: case kNot: case kSign: case kFloor: case kCeil: case kRound:
    case kBelow: case kAtMost: case kEqual: case kUnequal: case kIsOption: case kAnd: case kOr:
      break;
    case kNegate: return {-1};
    case kAbs: return {a < 0 ? -1.0 : 1.0};
    case kSqrt: return {0.5 / value};
    case kExp: return {value};
    case kLog: return {1 / a};
    case kLog2: return {std::numbers::log2e / a};
    case kLog10: return {std::numbers::log10e / a};
    case kSin: return {std::cos(a)};
    case kCos: return {-std::sin(a)};
    case kTan: return {1 + value * value};
    case kAsin: return {1 / std::sqrt(1 - a * a)};
    case kAcos: return {-1 / std::sqrt(1 - a * a)};
    case kAtan: return {1 / (1 + a * a)};
    case kSinh: return {std::cosh(a)};
    case kCosh: return {std::sinh(a)};
    case kTanh: return {1 - value * value};
    case kAdd: return {1, 1};
    case kSubtract: return {1, -1};
    case kMultiply: return {b, a};
    case kDivide: return {1 / b, -value / b};
    case kModulo: return {1, -std::nearbyint((a - value) / b)};
    case kPower: return {b == 0 ? 0 : b * std::pow(a, b - 1), value == 0 ? 0 : value * std::log(a)};
    case kAtan2: return {b / (a * a + b * b), -a / (a * a + b * b)};
    case kHypot: return {value == 0 ? 0 : a / value, value == 0 ? 0 : b / value};
    case kMin: case kMax: case kExcessOfBoth: case kExcessOfEither:
      return SelectsFirst(operation, a, b) ? std::array{1.0, 0.0, 0.0} : std::array{0.0, 1.0, 0.0};
    case kRequiring: return {1, 0};
    case kIf: return {0, a != 0 ? 1.0 : 0.0, a != 0 ? 0.0 : 1.0};
  }
  // clang-format on
  return {};
}

// Reverse-mode differentiation, from the values in the workspace. A node's adjoint is the
// derivative of the whole expression with respect to that node.
void ComputeSlopes(const Expression& expression, bool has_absences, Workspace& workspace,
                   std::vector<double>& slopes) {
  const std::vector<double>& values = workspace.values;
  std::vector<double>& adjoints = workspace.adjoints;
  adjoints.assign(expression.nodes.size(), 0);
  adjoints.back() = 1;
  for (int i = expression.nodes.size() - 1; i >= 0; --i) {
    // Zeros are skipped, so that a NaN in a branch that is not taken does not spread.
    if (adjoints[i] == 0) continue;
    const Node& node = expression.nodes[i];
    if (node.operation == Operation::kInput) slopes[node.place] = adjoints[i];
    const auto [a, b, c] = node.operands;
    if (has_absences && node.operation == Operation::kExcessOfBoth &&
        (workspace.absent[a] || workspace.absent[b])) {
      adjoints[workspace.absent[a] ? b : a] += adjoints[i];
      continue;
    }
    const std::array<double, 3> partials =
        Partials(node.operation, values[a], values[b], values[i]);
    for (int k = 0; k < OperandCount(node.operation); ++k) {
      if (partials[k] != 0) adjoints[node.operands[k]] += adjoints[i] * partials[k];
    }
  }
}

// Whether a node is linear if its operands are.
bool KeepsLinear(const Expression& expression, const Node& node) {
  const auto is_constant = [&](int k) {
    return expression.nodes[node.operands[k]].operation == Operation::kConstant;
  };
  switch (node.operation) {
    case Operation::kConstant:
    case Operation::kInput:
    case Operation::kNegate:
    case Operation::kAdd:
    case Operation::kSubtract:
      return true;
    case Operation::kMultiply:
      return is_constant(0) || is_constant(1);
    case Operation::kDivide:
      return is_constant(1);
    case Operation::kPower:
      return is_constant(1) && expression.nodes[node.operands[1]].constant == 1;
    default:
      return false;
  }
}

bool IsLinear(const Expression& expression) {
  std::vector<bool> affects_value(expression.nodes.size());
  affects_value.back() = true;
  for (int i = expression.nodes.size() - 1; i >= 0; --i) {
    if (!affects_value[i]) continue;
    const Node& node = expression.nodes[i];
    if (node.operation == Operation::kRequiring) {
      affects_value[node.operands[0]] = true;
      continue;
    }
    if (!KeepsLinear(expression, node)) return false;
    for (const int operand : node.used_operands()) affects_value[operand] = true;
  }
  return true;
}

}  // namespace

std::optional<double> Evaluate(const Expression& expression, FormulaValues inputs) {
  Workspace& workspace = WorkspaceFor(expression);
  if (inputs.absent == nullptr) {
    return ComputeValues(
        expression, [&](int input) { return inputs.numbers[input]; }, workspace.values.data());
  }
  if (!ComputeValuesWithAbsences(expression, inputs, workspace)) return std::nullopt;
  return workspace.values[expression.nodes.size() - 1];
}

std::optional<double> Differentiate(const Expression& expression, FormulaValues inputs,
                                    std::vector<double>& slopes) {
  slopes.assign(expression.inputs.size(), 0);
  const std::optional<double> value = Evaluate(expression, inputs);
  if (value) ComputeSlopes(expression, inputs.absent != nullptr, WorkspaceFor(expression), slopes);
  return value;
}

std::optional<LinearForm> Linear(const Expression& expression) {
  if (!IsLinear(expression)) return std::nullopt;
  Workspace& workspace = WorkspaceFor(expression);
  LinearForm form{.constant = ComputeValues(
                      expression, [](int) { return 0.0; }, workspace.values.data()),
                  .factors = std::vector<double>(expression.inputs.size())};
  ComputeSlopes(expression, /*has_absences=*/false, workspace, form.factors);
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (!is_finite(form.constant) || !std::ranges::all_of(form.factors, is_finite)) {
    return std::nullopt;
  }
  return form;
}

}  // namespace natgrad::formula

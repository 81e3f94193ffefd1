#include "core/formula/expression.h"

#include <algorithm>
#include <bit>

namespace natgrad::formula {

int ExpressionBuilder::Constant(double value) { return Store({.constant = value}); }

int ExpressionBuilder::Input(int input) {
  return Store({.operation = Operation::kInput, .input = input});
}

int ExpressionBuilder::Add(Operation operation, int a, int b, int c) {
  if (operation == Operation::kIf && ConstantAt(a)) {
    ++work_;
    return nodes_[a].constant != 0 ? b : c;
  }
  const Node added{.operation = operation, .operands = {a, b, c}};
  if (std::ranges::all_of(added.used_operands(),
                          [&](int i) { return ConstantAt(i).has_value(); })) {
    return Constant(Apply(operation, nodes_[a].constant, nodes_[b].constant, nodes_[c].constant));
  }
  return Store(added);
}

int ExpressionBuilder::Copy(const Node& node, const std::vector<int>& copies) {
  if (node.operation == Operation::kConstant) return Constant(node.constant);
  if (node.operation == Operation::kInput) return Input(node.input);
  std::array<int, 3> operands = {};
  std::ranges::transform(node.used_operands(), operands.begin(), [&](int i) { return copies[i]; });
  return Add(node.operation, operands[0], operands[1], operands[2]);
}

int ExpressionBuilder::Copy(const Expression& expression) {
  std::vector<int> copies;
  copies.reserve(expression.nodes.size());
  for (const Node& original : expression.nodes) copies.push_back(Copy(original, copies));
  return copies.back();
}

std::optional<double> ExpressionBuilder::ConstantAt(int index) const {
  if (nodes_[index].operation != Operation::kConstant) return std::nullopt;
  return nodes_[index].constant;
}

Expression ExpressionBuilder::Extract(int root) const {
  std::vector<int> needed = {root};
  absl::flat_hash_map<int, int> new_index = {{root, 0}};
  for (size_t i = 0; i < needed.size(); ++i) {
    for (const int operand : nodes_[needed[i]].used_operands()) {
      if (new_index.try_emplace(operand).second) needed.push_back(operand);
    }
  }
  std::ranges::sort(needed);

  Expression expression;
  expression.nodes.reserve(needed.size());
  for (const int index : needed) {
    Node kept = nodes_[index];
    for (int i = 0; i < OperandCount(kept.operation); ++i) {
      kept.operands[i] = new_index[kept.operands[i]];
    }
    if (kept.operation == Operation::kInput) expression.inputs.push_back(kept.input);
    new_index[index] = expression.nodes.size();
    expression.nodes.push_back(kept);
  }
  std::ranges::sort(expression.inputs);
  for (Node& kept : expression.nodes) {
    if (kept.operation != Operation::kInput) continue;
    kept.place =
        std::ranges::lower_bound(expression.inputs, kept.input) - expression.inputs.begin();
  }
  return expression;
}

int ExpressionBuilder::Store(const Node& node) {
  ++work_;
  const auto [entry, is_new] = indices_.try_emplace(
      {node.operation, node.operands, node.input, std::bit_cast<uint64_t>(node.constant)},
      nodes_.size());
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

}  // namespace natgrad::formula

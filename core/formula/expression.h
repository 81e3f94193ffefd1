// What a formula is compiled to: a list of operations on single numbers, each of which follows its
// operands. Every analysis is therefore a loop over the list, forwards or backwards, and none
// recurses.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/formula/operation.h"

namespace natgrad::formula {

struct Node {
  Operation operation = Operation::kConstant;
  // Indices of earlier nodes. Those that the operation does not have are 0.
  std::array<int, 3> operands = {};
  // For kInput: the input's number, and its place in Expression::inputs.
  int input = 0;
  int place = 0;
  double constant = 0;

  std::span<const int> used_operands() const {
    return std::span(operands).first(OperandCount(operation));
  }
};

struct Expression {
  // The last one gives the value, and depends on all others.
  std::vector<Node> nodes;
  // In rising order.
  std::vector<int> inputs;
  bool is_condition = false;
};

// Collects nodes, and returns their indices. Equal nodes are stored once, and an operation on
// constants becomes a constant.
class ExpressionBuilder {
 public:
  int Constant(double value);
  int Input(int input);
  int Add(Operation operation, int a, int b = 0, int c = 0);

  // Adds a node of another expression, whose earlier nodes have the indices `copies` here.
  int Copy(const Node& node, const std::vector<int>& copies);
  int Copy(const Expression& expression);

  const Node& node(int index) const { return nodes_[index]; }
  std::optional<double> ConstantAt(int index) const;

  // How many nodes have been asked for, including the repeated ones.
  int64_t work() const { return work_; }

  // Returns the node `root` with all that it depends on. The time depends only on their number.
  Expression Extract(int root) const;

 private:
  int Store(const Node& node);

  std::vector<Node> nodes_;
  absl::flat_hash_map<std::tuple<Operation, std::array<int, 3>, int, uint64_t>, int> indices_;
  int64_t work_ = 0;
};

}  // namespace natgrad::formula

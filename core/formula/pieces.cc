// If f rises with u, then f(max(a, b)) = max(f(a), f(b)). If it falls, the same holds for min(a,
// b). Both are exact in floating point, because rounding is monotonic.
#include "core/formula/pieces.h"

#include <cmath>
#include <optional>
#include <utility>

namespace natgrad::formula {
namespace {

// How the whole expression changes as one node grows, along all paths from that node.
struct Trend {
  bool may_rise = false;
  bool may_fall = false;
};

// 1 if a node rises with its k-th operand, -1 if it falls, and 0 if that is not known.
int Direction(const Expression& expression, const Node& node, int k) {
  const auto sign_of_constant = [&](int operand) {
    const Node& factor = expression.nodes[node.operands[operand]];
    if (factor.operation != Operation::kConstant || !std::isnormal(factor.constant)) return 0;
    return factor.constant > 0 ? 1 : -1;
  };
  switch (node.operation) {
    case Operation::kNegate:
      return -1;
    case Operation::kAdd:
      return 1;
    case Operation::kSubtract:
      return k == 0 ? 1 : -1;
    case Operation::kMultiply:
      return sign_of_constant(1 - k);
    case Operation::kDivide:
      return k == 0 ? sign_of_constant(1) : 0;
    default:
      return 0;
  }
}

// Returns the first of the outermost nodes at which the expression can be split.
std::optional<int> FindKink(const Expression& expression) {
  std::vector<Trend> trends(expression.nodes.size());
  trends.back().may_rise = true;
  std::optional<int> kink;
  for (int i = expression.nodes.size() - 1; i >= 0; --i) {
    const Node& node = expression.nodes[i];
    const Trend trend = trends[i];
    const bool is_greatest = node.operation == Operation::kMax || node.operation == Operation::kAbs;
    if ((is_greatest && !trend.may_fall) ||
        (node.operation == Operation::kMin && !trend.may_rise)) {
      kink = i;
    }
    for (int k = 0; k < OperandCount(node.operation); ++k) {
      const int direction = Direction(expression, node, k);
      Trend& operand = trends[node.operands[k]];
      operand.may_rise |= direction == 0 || (direction > 0 ? trend.may_rise : trend.may_fall);
      operand.may_fall |= direction == 0 || (direction > 0 ? trend.may_fall : trend.may_rise);
    }
  }
  return kink;
}

// The expression with its first or its second branch (`side` 0 or 1) in the place of the kink.
Expression Branch(const Expression& expression, int kink, int side) {
  ExpressionBuilder builder;
  std::vector<int> copies;
  for (const Node& node : expression.nodes) {
    if (std::ssize(copies) != kink) {
      copies.push_back(builder.Copy(node, copies));
    } else if (node.operation == Operation::kAbs && side == 1) {
      copies.push_back(builder.Add(Operation::kNegate, copies[node.operands[0]]));
    } else {
      copies.push_back(copies[node.operands[side]]);
    }
  }
  return builder.Extract(copies.back());
}

}  // namespace

Split SplitAtKinks(const Expression& expression, int limit, int64_t& budget) {
  Split split{.pieces = {expression}};
  // Each round splits every piece once, so that the kinks that remain are spread evenly.
  for (int before = 0; std::ssize(split.pieces) > before;) {
    int count = before = split.pieces.size();
    std::vector<Expression> next;
    for (Expression& piece : split.pieces) {
      const std::optional<int> kink = FindKink(piece);
      const int64_t cost = 2 * std::ssize(piece.nodes);
      if (kink && count < limit && cost <= budget) {
        budget -= cost;
        ++count;
        next.push_back(Branch(piece, *kink, 0));
        next.push_back(Branch(piece, *kink, 1));
      } else {
        if (kink) split.is_complete = false;
        next.push_back(std::move(piece));
      }
    }
    split.pieces = std::move(next);
  }
  return split;
}

}  // namespace natgrad::formula

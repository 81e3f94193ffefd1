#include "core/formula/comparisons.h"

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/formula/pieces.h"

namespace natgrad::formula {
namespace {

using Relation = Comparison::Relation;

// A comparison with more pieces stays whole. This suffices for a sum of seven absolute values.
constexpr int kMaxPiecesOfComparison = 128;

// A node of a condition, and whether it is to be true or false.
using Demand = std::pair<int, bool>;

// The excess of a demand, as a node.
struct Measure {
  int excess = 0;
  Relation relation = Relation::kAtMost;
  // Whether the excess is only 0 or 1.
  bool is_flag = false;
};

// Whether a demand needs both operands of `and` or `or`. De Morgan's laws swap the two.
bool NeedsBoth(const Node& node, bool wanted) {
  return node.operation == (wanted ? Operation::kAnd : Operation::kOr);
}

class ConditionMeasurer {
 public:
  explicit ConditionMeasurer(const Expression& condition)
      : root_(builder_.Copy(condition)), measures_(root_ + 1) {
    std::vector<bool> is_condition(root_ + 1);
    is_condition[root_] = true;
    for (int i = root_; i >= 0; --i) {
      if (!is_condition[i]) continue;
      for (const int operand : ConditionsIn(builder_.node(i))) is_condition[operand] = true;
    }
    for (int i = 0; i <= root_; ++i) {
      if (is_condition[i]) measures_[i] = {MeasureOf(i, false), MeasureOf(i, true)};
    }
  }

  Measure Whole() const { return measures_[root_][true]; }

  // The measures of the demands that the condition joins with `and`, each once.
  std::vector<Measure> Conjuncts() const {
    std::vector<Measure> conjuncts;
    std::vector<Demand> pending = {{root_, true}};
    absl::flat_hash_set<Demand> seen;
    while (!pending.empty()) {
      const auto [index, wanted] = pending.back();
      pending.pop_back();
      if (!seen.insert({index, wanted}).second) continue;
      const Node& node = builder_.node(index);
      if (node.operation == Operation::kNot) {
        pending.emplace_back(node.operands[0], !wanted);
      } else if (NeedsBoth(node, wanted)) {
        pending.emplace_back(node.operands[1], wanted);
        pending.emplace_back(node.operands[0], wanted);
      } else {
        conjuncts.push_back(measures_[index][wanted]);
      }
    }
    return conjuncts;
  }

  ComparedExpression Extract(Measure measure) const {
    return {builder_.Extract(measure.excess), measure.relation};
  }

 private:
  // The operands from whose measures a condition's own is made.
  static std::span<const int> ConditionsIn(const Node& node) {
    if (node.operation == Operation::kIf) return node.used_operands().subspan(1);
    const bool is_logic = node.operation == Operation::kNot || node.operation == Operation::kAnd ||
                          node.operation == Operation::kOr;
    return is_logic ? node.used_operands() : std::span<const int>();
  }

  Measure MeasureOf(int index, bool wanted) {
    const Node node = builder_.node(index);
    const auto [a, b, c] = node.operands;
    switch (node.operation) {
      case Operation::kNot:
        return measures_[a][!wanted];
      case Operation::kAnd:
      case Operation::kOr:
        if (measures_[a][wanted].is_flag && measures_[b][wanted].is_flag) break;
        return NeedsBoth(node, wanted) ? Both(measures_[a][wanted], measures_[b][wanted])
                                       : Either(measures_[a][wanted], measures_[b][wanted]);
      case Operation::kIf: {
        const auto [yes, no] = WithOneRelation(measures_[b][wanted], measures_[c][wanted]);
        return {builder_.Add(Operation::kIf, a, yes.excess, no.excess), yes.relation,
                yes.is_flag && no.is_flag};
      }
      case Operation::kBelow:
      case Operation::kAtMost: {
        const bool is_strict = (node.operation == Operation::kBelow) == wanted;
        return {wanted ? Difference(a, b) : Difference(b, a),
                is_strict ? Relation::kBelow : Relation::kAtMost};
      }
      case Operation::kEqual:
      case Operation::kUnequal:
        if ((node.operation == Operation::kEqual) == wanted) {
          return {Difference(a, b), Relation::kEqual};
        }
        return {builder_.Add(Operation::kNegate, builder_.Add(Operation::kAbs, Difference(a, b))),
                Relation::kBelow};
      default:
        break;
    }
    return {.excess = wanted ? builder_.Add(Operation::kNot, index) : index, .is_flag = true};
  }

  int Difference(int a, int b) { return builder_.Add(Operation::kSubtract, a, b); }

  Measure Both(Measure a, Measure b) {
    return {builder_.Add(Operation::kExcessOfBoth, AsOperandOfBoth(a), AsOperandOfBoth(b))};
  }

  // A flag that holds must not hide how far inside the other operand is.
  int AsOperandOfBoth(Measure measure) {
    if (!measure.is_flag) return AsAtMost(measure).excess;
    return builder_.Add(Operation::kIf, measure.excess, builder_.Constant(1),
                        builder_.Constant(-1));
  }

  Measure Either(Measure a, Measure b) {
    if (b.is_flag) std::swap(a, b);
    if (a.is_flag) {
      // The least of the excesses would stop at the flag's 1, and hide the way to the boundary.
      const int holds = builder_.Constant(b.relation == Relation::kEqual ? 0 : -1);
      return {builder_.Add(Operation::kIf, a.excess, b.excess, holds), b.relation};
    }
    if (a.relation != Relation::kBelow || b.relation != Relation::kBelow) {
      a = AsAtMost(a);
      b = AsAtMost(b);
    }
    return {builder_.Add(Operation::kExcessOfEither, a.excess, b.excess), a.relation};
  }

  std::pair<Measure, Measure> WithOneRelation(Measure a, Measure b) {
    if (a.relation == b.relation) return {a, b};
    return {AsAtMost(a), AsAtMost(b)};
  }

  Measure AsAtMost(Measure measure) {
    if (measure.relation == Relation::kAtMost) return measure;
    if (measure.relation == Relation::kEqual)
      return {builder_.Add(Operation::kAbs, measure.excess)};
    // The boundary itself breaks a strict comparison, by more than any tolerance forgives.
    const int is_zero = builder_.Add(Operation::kEqual, measure.excess, builder_.Constant(0));
    return {builder_.Add(Operation::kIf, is_zero, builder_.Constant(1), measure.excess)};
  }

  ExpressionBuilder builder_;
  int root_;
  // For each node that is a condition: the measures of its being false and of its being true.
  std::vector<std::array<Measure, 2>> measures_;
};

// Returns no pieces if the excess has no kink, or too many. `max(a, b) <= 1` says nothing of `a`
// while `b` is absent, so each piece has a value only where the whole excess has one.
std::vector<Expression> PiecesOfExcess(const Expression& excess, int64_t& budget) {
  Split split = SplitAtKinks(excess, kMaxPiecesOfComparison, budget);
  const int64_t cost = std::ssize(split.pieces) * std::ssize(excess.nodes);
  if (!split.is_complete || split.pieces.size() == 1 || cost > budget) return {};
  budget -= cost;
  ExpressionBuilder builder;
  const int whole = builder.Copy(excess);
  for (Expression& piece : split.pieces) {
    piece = builder.Extract(builder.Add(Operation::kRequiring, builder.Copy(piece), whole));
  }
  return std::move(split.pieces);
}

}  // namespace

std::vector<ComparedExpression> Comparisons(const Expression& condition) {
  const ConditionMeasurer measurer(condition);
  std::vector<ComparedExpression> wholes;
  int64_t size = 0;
  for (const Measure& conjunct : measurer.Conjuncts()) {
    // Each conjunct gets its own copy of what they share, so together they may be far larger than
    // the condition.
    if (size > kSplittingBudget) return {measurer.Extract(measurer.Whole())};
    wholes.push_back(measurer.Extract(conjunct));
    size += std::ssize(wholes.back().excess.nodes);
  }

  std::vector<ComparedExpression> comparisons;
  int64_t budget = kSplittingBudget;
  for (ComparedExpression& whole : wholes) {
    std::vector<Expression> pieces;
    if (whole.relation != Relation::kEqual) pieces = PiecesOfExcess(whole.excess, budget);
    if (pieces.empty()) pieces.push_back(std::move(whole.excess));
    for (Expression& piece : pieces) comparisons.push_back({std::move(piece), whole.relation});
  }
  return comparisons;
}

}  // namespace natgrad::formula

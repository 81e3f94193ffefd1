// Splits a space's rules into groups that share no variable, so that each can be met on its own.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/formula/formula.h"
#include "core/space/rounding_grid.h"
#include "core/space/space.h"

namespace natgrad {

// Some parts of the rules, and the variables on which they depend. Those are the group's "members".
struct RuleGroup {
  struct Part {
    bool is_equality() const { return comparison.relation == Comparison::Relation::kEqual; }

    int index = 0;  // In Rules::parts().
    Comparison comparison;
    std::optional<LinearForm> linear;
    std::vector<int> members = {};  // The member for each of the formula's inputs.
    bool continuous = false;        // Whether it reads a continuous variable.
    bool conditional = false;       // Whether it reads a variable that can be inactive.
    double unit = 1;                // A typical change of its excess.
  };

  // A part that reads a member, and the member's place among that part's inputs.
  struct Use {
    int part = 0;
    int input = 0;
  };

  struct Member {
    int position = 0;  // In a point.
    Variable variable;
    std::optional<RoundingGrid> grid = {};
    bool conditional = false;
    bool deciding = false;  // Whether a condition reads it.
    std::vector<Use> uses = {};
  };

  // The members are the parts' inputs and `more_variables`. If any of them is conditional or
  // deciding, so are all deciding variables.
  static RuleGroup Of(const Space& space, const RoundingGrids& grids, std::span<const int> parts,
                      std::vector<int> more_variables = {});

  // One group of all parts and all free variables outside of manifolds, which ignores the grids.
  static RuleGroup OfWholeSpace(const Space& space);

  bool discrete() const;

  // Whether the group is nothing but the sum of one mixture.
  bool is_plain_mixture() const;

  // The flags of the inactive variables. The result is all false if the group has no conditions.
  std::vector<bool> Inactive(const Point& point) const;

  bool Holds(const Part& part, const Point& point, const std::vector<bool>& inactive) const;
  bool Holds(const Point& point) const;

  // These copy the members' values out of a point and into one.
  std::vector<double> ValuesIn(const Point& point) const;
  void Assign(std::span<const double> values, Point& point) const;

  // The squared distance between two lists of the members' values, in the variables' scales.
  double SquaredDistance(std::span<const double> from, std::span<const double> to) const;

  Space space;
  std::vector<Part> parts = {};
  std::vector<Member> members = {};  // In the order of their positions.
  std::vector<int> deciders = {};    // The members that are deciding.
  bool has_conditions = false;       // Whether a member is conditional or deciding.
  int64_t cost = 0;                  // The work of evaluating every part, in inputs read.
};

// Every part belongs to one group. If the space has conditions, exactly one group has them, and
// that group may have no parts.
std::vector<RuleGroup> IndependentGroups(const Space& space, const RoundingGrids& grids);

// The signed distance between two values of a variable, in its scale and its logarithm if it has
// one. Different options of a choice are as far apart as the two values of a bit.
double ScaledStep(const Variable& variable, double from, double to);

}  // namespace natgrad

// A quasi-random sample of the allowed points of the whole space, or of a box around one point.
//
// The points are not canonical. An inactive variable holds a random value, which it reveals when a
// change of another variable makes it active.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "core/importance/region/inputs.h"
#include "core/importance/region/variable_range.h"
#include "core/support/random.h"

namespace natgrad::importance {

// A region's points, after one input has been drawn again and the others have stayed.
struct RedrawnPoints {
  std::vector<Point> points;
  // Only for a group, whose values each point takes from its partner: whether that kept the rules.
  // If not, the point is unchanged.
  std::vector<bool> swapped = {};
};

class Region {
 public:
  // Returns nothing if it finds too few points that keep the rules.
  static std::optional<Region> Whole(const Space& space);

  // The part of this whole space within `reach` of `center`, as VariableRange describes it. A group
  // of continuous variables is shrunk toward the center to the same width, and any other is held.
  Region Around(const Point& center, double reach) const;

  const Space& space() const { return space_; }
  const std::vector<Input>& inputs() const { return inputs_; }
  const std::vector<Point>& points() const { return points_; }
  // As a share of the whole space's width.
  double width() const { return width_; }
  const std::vector<VariableRange>& ranges() const { return ranges_; }  // For each variable.

  // Another point, chosen at random, whose partner is this one. Each is given by its index.
  int partner(int point) const { return partners_[point]; }

  // Draws a single variable from its distribution given the others, and swaps a group's values.
  RedrawnPoints Redraw(int input) const;

  // Rising values that span a single variable's part of the region: all of them for a choice or if
  // there are at most `count`, and otherwise at most `count` at even steps.
  std::vector<double> AxisOf(int position, int count) const;

 private:
  explicit Region(Space space);

  void FillInactive(Random& random);
  void RedrawVariable(const Input& input, double unit, Point& point, Random& random) const;

  Space space_;
  std::vector<Input> inputs_;
  std::vector<VariableRange> ranges_;
  double width_ = 1;
  std::vector<Point> points_;
  std::vector<int> partners_;
  // For each point, the further coordinates of Sobol's sequence from which each input is drawn
  // again.
  std::vector<std::vector<double>> spare_units_;
};

}  // namespace natgrad::importance

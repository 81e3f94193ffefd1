// One number of a point, as algorithms see it, whatever kind of parameter it belongs to.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/decimal_grid.h"

namespace natgrad {

class Random;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The values of a discrete variable are its levels, numbered from 0 in rising order. A fixed
// variable is a discrete one with a single level.
class Variable {
 public:
  enum class Kind : uint8_t {
    kContinuous,
    kOrdered,    // Neighbouring levels are alike: integers, grids, lists, ordinals, spins and bits.
    kUnordered,  // A choice.
  };

  // These trust their arguments: Space::Create checks what users declare.
  static Variable Continuous(double lower, double upper, bool log = false,
                             std::optional<double> scale = {});
  static Variable Stepped(double lower, double upper, double step, bool log = false);
  static Variable Listed(std::vector<double> values, bool log = false);
  static Variable Unordered(int options);

  Kind kind() const { return kind_; }
  bool discrete() const { return kind_ != Kind::kContinuous; }
  bool fixed() const { return levels_ == 1; }

  // The least and the greatest value. Only a continuous variable's can be infinite.
  double lower() const { return lower_; }
  double upper() const { return upper_; }

  // Whether distances are measured between logarithms.
  bool log() const { return log_; }

  // The user's first guess, which is one of the variable's values.
  std::optional<double> initial() const { return initial_; }
  void set_initial(double initial) { initial_ = initial; }

  // The first standard deviation, of the logarithm if log(): the user's, or else a quarter of the
  // range, or 1 without two bounds. If has_loose_bounds(), it is the first guess's magnitude.
  double scale() const;

  // Whether the range is so much wider than the first guess that the bounds merely stand in for
  // "unbounded", and say nothing about the scale. Only a continuous variable without log() and
  // without a user's scale can have loose bounds.
  bool has_loose_bounds() const;

  // The number of levels, which is zero for a continuous variable.
  int64_t levels() const { return levels_; }

  // These two are for discrete variables only. NearestLevel takes any number but NaN, and respects
  // log().
  double Value(int64_t level) const;
  int64_t NearestLevel(double value) const;

  // The nearest value that the variable can take.
  double Nearest(double value) const;

  // Samples uniformly, in the logarithm if log(); listed values are equally likely. Without two
  // bounds the sample is normal around the first guess or zero.
  double Sample(Random& random) const;

  // Maps a number from (0, 1) to a value, so that a uniform number gives the distribution of
  // Sample.
  double FromUnit(double unit) const;

  // Samples a variable with loose bounds from a normal distribution around the first guess. As
  // `reach` goes from 0 to 1, the deviation grows geometrically from scale() to a quarter of the
  // range.
  double SampleAroundGuess(double reach, Random& random) const;

  // Returns the value without its rounding error, or why the variable cannot take it.
  absl::StatusOr<double> Admit(double value) const;

 private:
  Variable(Kind kind, double lower, double upper, bool log)
      : kind_(kind), log_(log), lower_(lower), upper_(upper) {}

  double GuessMagnitude() const;
  double Mirrored(double value) const;
  int64_t LevelBelow(double value) const;
  std::pair<double, double> LogRange() const;
  double SampleLevel(Random& random) const;

  Kind kind_;
  bool log_;
  double lower_;
  double upper_;
  int64_t levels_ = 0;
  std::optional<double> initial_;
  std::optional<double> scale_;
  // A discrete variable has one of these two.
  std::optional<DecimalGrid> grid_;
  std::shared_ptr<const std::vector<double>> list_;
};

}  // namespace natgrad

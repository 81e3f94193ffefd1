// Hands out a design: a numbered list of points that does not depend on any result.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/optimizer.h"
#include "core/problem.h"
#include "core/support/option_reader.h"

namespace natgrad {

class Design {
 public:
  // How far the search has come.
  struct Progress {
    int64_t next_index = 0;
    int64_t points = 0;  // The earlier indices that had a point.
    // The proposals that the budget still allows, which are at least 1. Nothing without a budget.
    std::optional<int64_t> budget_left = {};
  };

  virtual ~Design() = default;

  // Called before each new index is read. A design whose size follows the budget decides it here.
  virtual void Plan(const Progress& /*progress*/) {}

  // The number of points after which the design ends. Nothing if it never does, or has no plan yet.
  virtual std::optional<int64_t> PointCount() const { return std::nullopt; }

  // Returns an allowed point, which is the same whenever it is asked for. Returns nothing for an
  // index that is skipped because its point breaks a rule.
  virtual std::optional<Point> At(int64_t index) = 0;

  virtual void Transfer(Archive& /*archive*/) {}
};

// Reads the size of a generation under the generational schedule. It limits how many workers can be
// busy, and has no effect on the points.
int ReadDesignPopulation(OptionReader& options);

// Returns `point` as it is handed out: canonical, and on the rounding grids within the rules.
// `seed` is for the rare repair that needs random numbers.
Point FinishedPoint(const Problem& problem, Point point, uint64_t seed);

// Proposes the design's points in order. A withdrawn point is proposed again, so that it leaves no
// hole. Without noise, a point that has been imported is passed over.
std::unique_ptr<Optimizer> MakeDesignSearch(std::string algorithm, std::unique_ptr<Design> design,
                                            const Problem& problem, OptionReader& options);

}  // namespace natgrad

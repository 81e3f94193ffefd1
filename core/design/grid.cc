#include "core/design/grid.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/design/design_search.h"
#include "core/design/grid_points.h"
#include "core/support/archive.h"
#include "core/support/random.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

constexpr int kMaxGridLevels = 100'000;

// Stands in for the budget if there is none.
constexpr int64_t kDefaultGridPoints = 100;

// Under rules, a coarse grid may have no allowed point. Finer ones are tried up to steps of 1%.
constexpr int kMaxLeastLevels = 101;

absl::Status RefuseGrid(const std::string& field, const std::string& cause) {
  return FieldError(field, absl::StrCat("grid ", cause, "; sobol covers such a space evenly"));
}

absl::Status RefuseLargeGrid(const std::string& field, const Space& space, int levels) {
  return RefuseGrid(field, absl::StrCat("takes at most ", MaxGridCombinations(space),
                                        " combinations, but has more with ", levels, " levels"));
}

absl::Status CheckBounded(const Space& space) {
  for (int i = 0; i < space.size(); ++i) {
    const Parameter& parameter = space.parameters()[space.ParameterOf(i)];
    if (std::holds_alternative<Curved>(parameter.kind)) {
      return RefuseGrid("algorithm",
                        absl::StrCat("cannot take the manifold \"", parameter.name, "\""));
    }
    if (!std::isfinite(space.variable(i).upper() - space.variable(i).lower())) {
      return RefuseGrid("algorithm",
                        absl::StrCat("needs both bounds of \"", space.VariableName(i), "\""));
    }
  }
  return absl::OkStatus();
}

// The number of levels beyond which the grid stays the same.
int MostUsefulLevels(const Space& space) {
  int64_t most = 2;
  for (const Variable& variable : space.variables()) {
    if (!variable.discrete()) return kMaxGridLevels;
    if (variable.kind() == Variable::Kind::kOrdered) most = std::max(most, variable.levels());
  }
  return static_cast<int>(std::min<int64_t>(most, kMaxGridLevels));
}

absl::Status CheckChosenShape(const Problem& problem, GridShape shape) {
  const std::optional<std::vector<Point>> points = GridPoints(problem, shape, INT64_MAX);
  if (!points) return RefuseLargeGrid("options.levels", problem.space, shape.levels);
  if (!points->empty()) return absl::OkStatus();
  return RefuseGrid("options.levels",
                    absl::StrCat("has no allowed point with ", shape.levels, " levels"));
}

// Returns the coarsest grid that has a point.
absl::StatusOr<GridShape> CoarsestShape(const Problem& problem) {
  const int most = std::min(MostUsefulLevels(problem.space), kMaxLeastLevels);
  GridShape shape{.levels = 2, .thins = true};
  for (; shape.levels <= most; ++shape.levels) {
    const std::optional<std::vector<Point>> points = GridPoints(problem, shape, INT64_MAX);
    if (points && !points->empty()) return shape;
    if (!points && shape.levels == 2) return RefuseLargeGrid("algorithm", problem.space, 2);
    if (!points) break;
  }
  return RefuseGrid("algorithm",
                    absl::StrCat("has no allowed point with up to ", shape.levels - 1, " levels"));
}

// Returns a fine grid of at most `max_points` points, or else `coarsest`. In a box it is the finest
// one. Under rules and a mixture's bounds, more levels may give fewer points.
GridShape FinestShape(const Problem& problem, GridShape coarsest, int64_t max_points) {
  GridShape best = coarsest;
  size_t most_points = GridPoints(problem, coarsest, INT64_MAX)->size();
  int fitting = coarsest.levels;
  // Where rounding or rules keep the points few, more levels than this would only cost time.
  const int64_t enough = coarsest.levels * std::min<int64_t>(max_points, kMaxGridLevels);
  int too_many = std::min<int64_t>(MostUsefulLevels(problem.space), enough) + 1;
  while (fitting + 1 < too_many) {
    const GridShape shape{.levels = std::min(2 * fitting, (fitting + too_many) / 2), .thins = true};
    const std::optional<std::vector<Point>> points = GridPoints(problem, shape, max_points);
    (points ? fitting : too_many) = shape.levels;
    if (!points || points->size() <= most_points) continue;
    best = shape;
    most_points = points->size();
  }
  return best;
}

class GridDesign final : public Design {
 public:
  // A shape that thins is only the coarsest one, and is refined to fit the budget.
  GridDesign(Problem problem, GridShape shape) : problem_(std::move(problem)), shape_(shape) {}

  void Plan(const Progress& progress) override {
    if (point_count_) return;
    if (shape_.thins) {
      shape_ = FinestShape(problem_, shape_, progress.budget_left.value_or(kDefaultGridPoints));
    }
    point_count_ = std::ssize(Points());
  }

  std::optional<int64_t> PointCount() const override { return point_count_; }

  std::optional<Point> At(int64_t index) override {
    return FinishedPoint(problem_, Points()[index], CombineHash(problem_.seed, index));
  }

  void Transfer(Archive& archive) override { archive(shape_.levels, point_count_); }

 private:
  // The order is random, so that a grid which is cut short has no side missing.
  const std::vector<Point>& Points() {
    if (points_.empty()) {
      points_ = *GridPoints(problem_, shape_, INT64_MAX);
      Random(problem_.seed).Shuffle(points_);
    }
    return points_;
  }

  const Problem problem_;
  GridShape shape_;
  std::optional<int64_t> point_count_;  // Set once the shape is final.
  std::vector<Point> points_;           // Listed when they are first needed.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeGrid(const Problem& problem, OptionReader& options) {
  NATGRAD_RETURN_IF_ERROR(CheckBounded(problem.space));
  const std::optional<int64_t> levels = options.WholeNumber("levels", 2, kMaxGridLevels);
  NATGRAD_RETURN_IF_ERROR(options.first_error());
  GridShape shape;
  if (levels) {
    shape.levels = static_cast<int>(*levels);
    NATGRAD_RETURN_IF_ERROR(CheckChosenShape(problem, shape));
  } else {
    NATGRAD_ASSIGN_OR_RETURN(shape, CoarsestShape(problem));
  }
  return MakeDesignSearch("grid", std::make_unique<GridDesign>(problem, shape), problem, options);
}

}  // namespace natgrad

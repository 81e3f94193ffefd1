// What leeways and contours need to know about the points around a trial.
#pragma once

#include <span>
#include <vector>

#include "core/importance/limit_model.h"
#include "core/importance/region/variable_range.h"

namespace natgrad::importance {

struct Surroundings {
  // For points that differ from the trial in single variables: whether each lies in the box.
  std::vector<bool> InBox(std::span<const Point> points) const {
    std::vector<bool> inside(points.size(), true);
    for (size_t j = 0; j < points.size(); ++j) {
      for (const int position : space.flat_variables()) {
        const double value = points[j][position];
        if (value < box[position].lower() || value > box[position].upper()) inside[j] = false;
      }
    }
    return inside;
  }

  // Returns a limit for which the trial nearest to the site has failed or has a penalty value.
  const LimitModel* FailedNear(const Eigen::RowVectorXd& site) const {
    for (const LimitModel& limit : limits) {
      if (limit.results().IsNearestToFailure(site)) return &limit;
    }
    return nullptr;
  }

  Space space;
  Point trial;
  std::vector<VariableRange> box;  // For each variable.
  SiteCoordinates coordinates;
  std::vector<LimitModel> limits = {};
};

}  // namespace natgrad::importance

// Turns points into sites (core/importance/model/sites.h).
//
// A variable has one coordinate on its own scale. A manifold has those of an embedding, since the
// charts of core/model/model_coordinates.h tear somewhere in the whole space: an angle has its
// cosine and sine, a subspace the entries of its projector, and any other manifold its own numbers.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>
#include <vector>

#include "core/importance/model/sites.h"
#include "core/space/space.h"

namespace natgrad::importance {

class SiteCoordinates {
 public:
  // `sample` is of the whole space, and gives each coordinate its unit.
  SiteCoordinates(Space space, std::span<const Point> sample);

  static int64_t Count(const Space& space);

  const SiteMetric& metric() const { return metric_; }

  // The parameter or variable that a coordinate belongs to.
  const std::string& name(int coordinate) const { return names_[coordinate]; }

  // The values of inactive variables have no effect on these.
  Sites SitesOf(std::span<const Point> points) const;

 private:
  Eigen::RowVectorXd Embed(Point point) const;

  Space space_;
  std::vector<std::string> names_;
  SiteMetric metric_;
  Eigen::RowVectorXd origins_;
  Eigen::RowVectorXd units_;
};

}  // namespace natgrad::importance

// The search coordinates around one member of the archive, in which other points are offsets from
// it.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <optional>

#include "core/pareto/search/front_archive.h"
#include "core/space/search_coordinates.h"

namespace natgrad::como {

// The factor on an offset whose order of magnitude is unknown.
inline double LogUniform(double least, double greatest, Random& random) {
  return std::exp(random.Uniform(std::log(least), std::log(greatest)));
}

// It refers to the arguments of its constructor, which must outlive it.
class Chart {
 public:
  Chart(const Space& space, const SearchCoordinates& coordinates, const FrontArchive& archive,
        int member)
      : space_(space),
        shared_(coordinates),
        archive_(archive),
        point_(archive.point(member)),
        origin_(coordinates.ToPosition(point_, coordinates.start())) {
    if (space.manifolds().empty()) return;
    rolled_ = coordinates;
    rolled_->Recenter(origin_);
  }

  const FrontArchive& archive() const { return archive_; }
  int dimension() const { return origin_.size(); }

  Eigen::VectorXd OffsetOf(const Point& point) const {
    return coordinates().ToPosition(point, origin_) - origin_;
  }
  Eigen::VectorXd OffsetOf(int member) const { return OffsetOf(archive_.point(member)); }

  // The choices are the member's, and so is each flat variable whose offset is zero.
  Point PointAt(const Eigen::VectorXd& offset) const {
    Point point = coordinates().ToPoint(origin_ + offset);
    const Point unmoved = coordinates().ToPoint(origin_);
    for (const int i : space_.flat_variables()) {
      if (point[i] == unmoved[i]) point[i] = point_[i];
    }
    return point;
  }

 private:
  const SearchCoordinates& coordinates() const { return rolled_ ? *rolled_ : shared_; }

  const Space& space_;
  const SearchCoordinates& shared_;
  const FrontArchive& archive_;
  const Point& point_;
  Eigen::VectorXd origin_;
  std::optional<SearchCoordinates> rolled_;  // With the manifolds' frames at the member.
};

}  // namespace natgrad::como

#include "core/importance/region/site_coordinates.h"

#include <cmath>
#include <utility>

#include "core/importance/region/inputs.h"
#include "core/manifold/manifold.h"
#include "core/space/formulas/conditions.h"

namespace natgrad::importance {
namespace {

// Coordinates are clamped to this, so that their squares stay finite. Only a variable without
// bounds can get so far.
constexpr double kFarthestCoordinate = 1e6;

const Parameter& ParameterOf(const Space& space, const PlacedManifold& placed) {
  return space.parameters()[space.ParameterOf(placed.offset)];
}

int64_t EmbeddedSize(const Space& space, const PlacedManifold& placed) {
  const auto& curved = std::get<Curved>(ParameterOf(space, placed).kind);
  if (curved.kind == Curved::Kind::kGrassmann) return int64_t{curved.rows} * (curved.rows + 1) / 2;
  return placed.manifold->size() * (curved.kind == Curved::Kind::kTorus ? 2 : 1);
}

void EmbedCurved(const Curved& curved, std::span<const double> numbers,
                 std::vector<double>& embedded) {
  if (curved.kind == Curved::Kind::kTorus) {
    for (const double angle : numbers) {
      embedded.insert(embedded.end(), {std::cos(angle), std::sin(angle)});
    }
  } else if (curved.kind == Curved::Kind::kGrassmann) {
    // Each column of `rows` is a row of the basis.
    const auto rows = Eigen::MatrixXd::Map(numbers.data(), curved.columns, curved.rows);
    for (int i = 0; i < curved.rows; ++i) {
      for (int j = 0; j <= i; ++j) embedded.push_back(rows.col(i).dot(rows.col(j)));
    }
  } else {
    embedded.insert(embedded.end(), numbers.begin(), numbers.end());
  }
}

}  // namespace

int64_t SiteCoordinates::Count(const Space& space) {
  int64_t count = std::ssize(space.flat_variables());
  for (const PlacedManifold& placed : space.manifolds()) count += EmbeddedSize(space, placed);
  return count;
}

SiteCoordinates::SiteCoordinates(Space space, std::span<const Point> sample)
    : space_(std::move(space)) {
  for (const int position : space_.flat_variables()) {
    names_.push_back(space_.VariableName(position));
    metric_.unordered.push_back(space_.variable(position).kind() == Variable::Kind::kUnordered);
  }
  for (const PlacedManifold& placed : space_.manifolds()) {
    names_.insert(names_.end(), EmbeddedSize(space_, placed), ParameterOf(space_, placed).name);
  }
  metric_.unordered.resize(names_.size());
  metric_.weights.setOnes(std::ssize(names_));

  origins_ = Embed(sample[0]);
  Eigen::RowVectorXd greatest = origins_;
  for (const Point& point : sample) {
    const Eigen::RowVectorXd embedded = Embed(point);
    origins_ = origins_.cwiseMin(embedded);
    greatest = greatest.cwiseMax(embedded);
  }
  units_ = greatest - origins_;
  for (int i = 0; i < units_.size(); ++i) {
    if (metric_.unordered[i] || units_[i] == 0) units_[i] = 1;
  }
}

Eigen::RowVectorXd SiteCoordinates::Embed(Point point) const {
  space_.conditions().Canonicalize(point);
  std::vector<double> embedded;
  embedded.reserve(names_.size());
  for (const int position : space_.flat_variables()) {
    embedded.push_back(ToOwnScale(space_.variable(position), point[position]));
  }
  for (const PlacedManifold& placed : space_.manifolds()) {
    EmbedCurved(std::get<Curved>(ParameterOf(space_, placed).kind),
                std::span(point).subspan(placed.offset, placed.manifold->size()), embedded);
  }
  return Eigen::RowVectorXd::Map(embedded.data(), std::ssize(embedded));
}

Sites SiteCoordinates::SitesOf(std::span<const Point> points) const {
  Sites sites(points.size(), names_.size());
  for (int j = 0; j < sites.rows(); ++j) {
    sites.row(j) = (Embed(points[j]) - origins_)
                       .cwiseQuotient(units_)
                       .cwiseMax(-kFarthestCoordinate)
                       .cwiseMin(kFarthestCoordinate);
  }
  return sites;
}

}  // namespace natgrad::importance

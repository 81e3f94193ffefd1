#include "core/analysis/hull/convex_hull.h"

#include <algorithm>
#include <memory>

extern "C" {
#include <libqhull_r/libqhull_r.h>
}

namespace natgrad {

absl::StatusOr<std::vector<std::vector<double>>> HullAroundOrigin(int dimension,
                                                                  std::vector<double> coordinates) {
  std::vector<std::vector<double>> normals;
  if (dimension == 1) {  // Qhull needs at least two dimensions.
    const auto [least, most] = std::ranges::minmax(coordinates);
    return normals = {{-1 / least}, {-1 / most}};
  }
  const auto hull = std::make_unique<qhT>();
  qh_zero(hull.get(), stderr);
  // Without Qt, coplanar simplices are merged into one facet. Pp leaves out warnings.
  char command[] = "qhull Pp";
  const int error = qh_new_qhull(hull.get(), dimension, coordinates.size() / dimension,
                                 coordinates.data(), qh_False, command, nullptr, stderr);
  // The list ends with a sentinel.
  for (const facetT* facet = hull->facet_list; error == 0 && facet->next != nullptr;
       facet = facet->next) {
    std::vector<double>& normal = normals.emplace_back(facet->normal, facet->normal + dimension);
    for (double& entry : normal) entry /= facet->offset;
  }
  int blocks_left = 0;
  int bytes_left = 0;
  qh_freeqhull(hull.get(), qh_False);
  qh_memfreeshort(hull.get(), &blocks_left, &bytes_left);
  if (error != 0) return absl::InternalError("Qhull could not compute the convex hull");
  return normals;
}

}  // namespace natgrad

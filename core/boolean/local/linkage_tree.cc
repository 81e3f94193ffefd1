#include "core/boolean/local/linkage_tree.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/boolean/regression/sign_matrix.h"

namespace natgrad {
namespace {

// Clusters at a smaller distance always vary together, up to the rounding of a float.
constexpr float kInseparable = 1e-6;

Eigen::MatrixXf EntropyDistances(std::span<const SpinVector> population) {
  const SignMatrix samples = SignMatrix::OfSamples(population);
  const int members = samples.rows();
  const int spins = samples.columns();
  std::vector<double> entropy_part(members + 1);
  for (int count = 1; count <= members; ++count) {
    entropy_part[count] = count * std::log(1.0 * members / count);
  }
  std::vector<double> sums;
  samples.Correlate(SignPlanes::Exactly(samples.Product({})), sums);

  Eigen::MatrixXf distances(spins, spins);
  std::vector<double> products;
  for (int a = 0; a < spins; ++a) {
    samples.Correlate(SignPlanes::Exactly(samples.Product({a})), products);
    const int up_a = (members + static_cast<int>(sums[a])) / 2;
    for (int b = 0; b < spins; ++b) {
      const int up_b = (members + static_cast<int>(sums[b])) / 2;
      const int both = static_cast<int>(members + sums[a] + sums[b] + products[b]) / 4;
      // Grouped so that the matrix is exactly symmetric.
      const double joint = (entropy_part[both] + entropy_part[members - up_a - up_b + both]) +
                           (entropy_part[up_a - both] + entropy_part[up_b - both]);
      const double apart = (entropy_part[up_a] + entropy_part[members - up_a]) +
                           (entropy_part[up_b] + entropy_part[members - up_b]);
      distances(b, a) = joint > 0 ? 2 - apart / joint : 0;
    }
  }
  return distances;
}

}  // namespace

// Clusters by the nearest-neighbour chain algorithm. The chain's last two clusters merge when each
// is the other's nearest.
LinkageTree::LinkageTree(std::span<const SpinVector> population, Random& random) {
  const int spins = population.front().size();
  Eigen::MatrixXf distances = EntropyDistances(population);
  next_.resize(spins);
  // A cluster is named by its first spin.
  std::vector<int> clusters(spins);
  std::iota(clusters.begin(), clusters.end(), 0);
  std::vector<int> last = clusters;
  std::vector<int> sizes(spins, 1);
  random.Shuffle(clusters);

  for (std::vector<int> chain; clusters.size() > 1;) {
    if (chain.empty()) chain.push_back(clusters.front());
    const int top = chain.back();
    const int previous = chain.size() > 1 ? chain[chain.size() - 2] : -1;
    int nearest = previous;
    for (const int other : clusters) {
      if (other != top && (nearest < 0 || distances(other, top) < distances(nearest, top))) {
        nearest = other;
      }
    }
    if (nearest != previous) {
      chain.push_back(nearest);
      continue;
    }
    chain.resize(chain.size() - 2);
    for (const int part : {top, nearest}) {
      if (sizes[part] > 1 && distances(nearest, top) > kInseparable) {
        groups_.emplace_back(sizes[part], part);
      }
    }
    std::erase(clusters, nearest);
    const float share = 1.0F * sizes[nearest] / (sizes[top] + sizes[nearest]);
    for (const int other : clusters) {
      distances(other, top) += share * (distances(other, nearest) - distances(other, top));
      distances(top, other) = distances(other, top);
    }
    next_[last[top]] = nearest;
    last[top] = last[nearest];
    sizes[top] += sizes[nearest];
  }
  random.Shuffle(groups_);
  std::ranges::stable_sort(groups_, {}, &std::pair<int, int>::first);
}

std::vector<int> LinkageTree::Group(int index) const {
  const auto [size, first] = groups_[index];
  std::vector<int> group = {first};
  while (std::ssize(group) < size) group.push_back(next_[group.back()]);
  return group;
}

}  // namespace natgrad

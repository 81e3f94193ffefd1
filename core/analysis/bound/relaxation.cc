#include "core/analysis/bound/relaxation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/boolean/exact/walsh.h"

namespace natgrad {
namespace {

// Limits on the size of the program, which are not tuned. A clique of k spins has 2^k columns.
constexpr size_t kLargestClique = 8;
constexpr size_t kMaxColumns = 30'000;

// A rough estimate of the work of separation, for each column and each entry of a cut.
constexpr int kSeparationWorkPerEntry = 20;

void SeparateClique(const std::vector<int>& clique, std::span<const double> point,
                    std::vector<Inequality>& found) {
  // The probabilities of the clique's states, times their number.
  std::vector<double> table(clique.size(), 1);
  for (size_t mask = 1; mask < clique.size(); ++mask) table[mask] = point[clique[mask]];
  WalshTransform(table);
  for (size_t state = 0; state < clique.size(); ++state) {
    if (table[state] > -kLeastViolation) continue;
    Inequality& inequality = found.emplace_back(Inequality{.least = -1});
    for (size_t mask = 1; mask < clique.size(); ++mask) {
      inequality.entries.emplace_back(clique[mask], SignAt(mask, state));
    }
    std::ranges::sort(inequality.entries);
  }
}

void SeparateParity(const std::vector<int>& columns, std::span<const double> point,
                    std::vector<Inequality>& found) {
  std::vector<ColumnFactor> signs;
  int product = 1;
  for (const int column : columns) {
    product *= signs.emplace_back(column, point[column] < 0 ? -1 : 1).second;
  }
  if (product > 0) {
    const auto certainty = [&](const ColumnFactor& sign) { return std::abs(point[sign.first]); };
    std::ranges::min_element(signs, {}, certainty)->second *= -1;
  }
  Inequality inequality = ParityInequality(std::move(signs));
  if (inequality.Violation(point) > kLeastViolation) found.push_back(std::move(inequality));
}

std::vector<Inequality> DeepestFirst(std::vector<Inequality> found, std::span<const double> point) {
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  std::vector<std::pair<double, int>> order;
  order.reserve(found.size());
  for (const Inequality& inequality : found) {
    order.emplace_back(-inequality.Violation(point) / std::sqrt(inequality.entries.size()),
                       order.size());
  }
  std::ranges::sort(order);
  std::vector<Inequality> sorted;
  sorted.reserve(found.size());
  for (const auto& [depth, index] : order) sorted.push_back(std::move(found[index]));
  return sorted;
}

}  // namespace

Relaxation::Relaxation(const Polynomial& polynomial) {
  for (const Term& term : polynomial) {
    if (term.monomial.empty()) continue;
    const int column = ColumnOf(term.monomial);
    costs_[column] = term.coefficient;
  }
  term_count_ = costs_.size();

  absl::flat_hash_set<int> in_cliques;
  for (auto term = polynomial.rbegin(); term != polynomial.rend(); ++term) {
    const Monomial& monomial = term->monomial;
    if (monomial.size() <= 2 || in_cliques.contains(ColumnOf(monomial))) continue;
    if (std::vector<int> clique = CliqueOf(monomial); !clique.empty()) {
      in_cliques.insert(clique.begin(), clique.end());
      cliques_.push_back(std::move(clique));
    } else {
      std::vector<int>& parity = parities_.emplace_back(1, ColumnOf(monomial));
      for (const int spin : monomial) parity.push_back(ColumnOf({spin}));
    }
  }
}

int Relaxation::ColumnOf(const Monomial& monomial) {
  const auto [entry, added] = columns_.try_emplace(monomial, costs_.size());
  if (!added) return entry->second;
  costs_.push_back(0);
  // Node 0 is a spin that is always +1, so that a single spin is an edge too.
  if (monomial.size() == 1) cycles_.AddEdge(0, monomial[0] + 1, entry->second);
  if (monomial.size() == 2) cycles_.AddEdge(monomial[0] + 1, monomial[1] + 1, entry->second);
  return entry->second;
}

std::vector<int> Relaxation::CliqueOf(const Monomial& monomial) {
  if (monomial.size() > kLargestClique || costs_.size() > kMaxColumns) return {};
  const std::vector<Monomial> factors = FactorsOf(monomial);
  const size_t terms = std::ranges::count_if(factors, [&](const Monomial& factor) {
    const auto column = columns_.find(factor);
    return factor.size() > 1 && column != columns_.end() && column->second < term_count_;
  });
  // A clique is stronger than a parity inequality only if several terms lie within it.
  if (terms < std::max<size_t>(2, factors.size() / 8)) return {};
  std::vector<int> clique(factors.size(), -1);
  for (size_t mask = 1; mask < factors.size(); ++mask) clique[mask] = ColumnOf(factors[mask]);
  return clique;
}

std::vector<Inequality> Relaxation::Separate(std::span<const double> point, int64_t& work) {
  std::vector<Inequality> found;
  for (const std::vector<int>& clique : cliques_) SeparateClique(clique, point, found);
  for (const std::vector<int>& parity : parities_) SeparateParity(parity, point, found);
  cycles_.Separate(point, work, found);
  work -= kSeparationWorkPerEntry * costs_.size();
  for (const Inequality& inequality : found)
    work -= kSeparationWorkPerEntry * inequality.entries.size();
  return DeepestFirst(std::move(found), point);
}

}  // namespace natgrad

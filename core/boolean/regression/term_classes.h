// Sorts monomials into classes by how they relate to a support. The terms of real objectives
// cluster, so a monomial whose parts are in the support is far likelier to be a term than an
// unrelated one, a "stranger". How much likelier is learned for each class.
//
// A monomial's parents are what is left of it without one of its spins. Two spins are linked if
// they share a term. A class is defined by:
// - the order;
// - the number of parents that are in the support;
// - whether the monomial is itself the parent of a term;
// - its distance from the support. For a pair, that is 3 less the number of spins linked to both,
//   and at least 0. For a higher order, it is whether none, one or more of its pairs are unlinked.
//   A term's own links do not count for it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/boolean/polynomial.h"

namespace natgrad {

inline constexpr int kMaxLearnedOrder = 7;

using TermClass = uint8_t;
inline constexpr int kTermClasses = 256;
inline constexpr TermClass kNoClass = kTermClasses - 1;

// The class of a monomial with this order and number of parents, at the greatest distance from the
// support.
TermClass StrangerClass(int order, int parents);

class TermClassifier {
 public:
  TermClassifier(std::span<const Monomial> support, int spins);

  // A hash of a monomial. The key of a product is the XOR of its factors' keys.
  static uint64_t Key(int spin);
  static uint64_t Key(const Monomial& monomial);

  bool Contains(uint64_t key) const { return terms_.contains(key); }
  const std::vector<int>& neighbours(int spin) const { return neighbours_[spin]; }

  // The order is from 1 to kMaxLearnedOrder.
  TermClass ClassOf(const Monomial& monomial) const;
  int CountParents(const Monomial& monomial) const;

 private:
  int Links(int left, int right) const { return links_[size_t{1} * left * spins_ + right]; }
  int Distance(const Monomial& monomial, int own_links) const;

  int spins_;
  absl::flat_hash_set<uint64_t> terms_;
  absl::flat_hash_set<uint64_t> parents_;
  std::vector<uint8_t> links_;  // How many terms hold both spins, up to 2.
  std::vector<std::vector<int>> neighbours_;
};

}  // namespace natgrad

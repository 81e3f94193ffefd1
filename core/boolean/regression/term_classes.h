// Sorts monomials by how they relate to a support. The terms of real objectives cluster, so one
// whose parts are in the support is a far better bet than a stranger; how much better is learned
// for each class.
//
// A class is an order, the number of parents in the support (the monomial less one spin), whether
// it is itself the parent of a term, and its closeness in the graph that links spins sharing a
// term: for a pair its common neighbours up to 3, and beyond that whether none, one or more of its
// pairs are unlinked. A term's own links do not count for it.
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

// The class of a monomial that is as far from the support as one with so many parents can be.
TermClass StrangerClass(int order, int parents);

class TermClassifier {
 public:
  TermClassifier(std::span<const Monomial> support, int spins);

  // Of a product, it is the XOR of the factors' keys.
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

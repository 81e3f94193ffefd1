#include "core/boolean/regression/term_classes.h"

#include <algorithm>
#include <array>

#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// The number of distances that a monomial of this order can have.
constexpr int Distances(int order) { return order == 1 ? 1 : order == 2 ? 4 : 3; }

// Where each order's classes begin.
constexpr std::array<int, kMaxLearnedOrder + 2> kFirstClasses = [] {
  std::array<int, kMaxLearnedOrder + 2> first = {};
  for (int order = 1; order <= kMaxLearnedOrder; ++order) {
    first[order + 1] = first[order] + 2 * (order + 1) * Distances(order);
  }
  return first;
}();
static_assert(kFirstClasses.back() <= kNoClass);

TermClass ClassNumber(int order, int parents, bool is_parent, int distance) {
  return kFirstClasses[order] + 2 * (parents * Distances(order) + distance) + int{is_parent};
}

}  // namespace

TermClass StrangerClass(int order, int parents) {
  return ClassNumber(order, parents, /*is_parent=*/false, Distances(order) - 1);
}

TermClassifier::TermClassifier(std::span<const Monomial> support, int spins)
    : spins_(spins), links_(size_t{1} * spins * spins), neighbours_(spins) {
  for (const Monomial& term : support) {
    const uint64_t key = Key(term);
    terms_.insert(key);
    for (const int spin : term) {
      parents_.insert(key ^ Key(spin));
      for (const int other : term) {
        uint8_t& links = links_[size_t{1} * spin * spins + other];
        if (other == spin || links == 2) continue;
        if (links == 0) neighbours_[spin].push_back(other);
        ++links;
      }
    }
  }
}

uint64_t TermClassifier::Key(int spin) { return MixBits(spin + 1); }

uint64_t TermClassifier::Key(const Monomial& monomial) {
  uint64_t key = 0;
  for (const int spin : monomial) key ^= Key(spin);
  return key;
}

int TermClassifier::CountParents(const Monomial& monomial) const {
  const uint64_t key = Key(monomial);
  return std::ranges::count_if(monomial, [&](int spin) { return Contains(key ^ Key(spin)); });
}

int TermClassifier::Distance(const Monomial& monomial, int own_links) const {
  if (monomial.size() == 2) {
    int distance = 3;
    for (const int neighbour : neighbours_[monomial[0]]) {
      if (Links(monomial[1], neighbour) > 0 && --distance == 0) break;
    }
    return distance;
  }
  int unlinked = 0;
  for (size_t i = 1; i < monomial.size(); ++i) {
    for (size_t j = 0; j < i; ++j) unlinked += int{Links(monomial[i], monomial[j]) <= own_links};
  }
  return std::min(unlinked, 2);
}

TermClass TermClassifier::ClassOf(const Monomial& monomial) const {
  const uint64_t key = Key(monomial);
  return ClassNumber(monomial.size(), CountParents(monomial), parents_.contains(key),
                     Distance(monomial, int{Contains(key)}));
}

}  // namespace natgrad

#include "core/boolean/regression/candidates.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <tuple>

#include "absl/container/flat_hash_set.h"

namespace natgrad {
namespace {

// These limits bound the work of a round of selection, and are not tuned. An exhaustive list has
// all monomials of an order if there are no more than this.
constexpr int kMaxExhaustiveOrder = 5;
constexpr double kMaxExhaustiveTriples = 200'000;
constexpr double kMaxExhaustiveMonomials = 40'000;
// The bits to which Shortlist rounds each residual.
constexpr int kScreeningPlanes = 3;

// Rough estimates of work in nanoseconds (paced_job.h).
constexpr double kClassifyingCost = 120;
constexpr double kListingCost = 2;

double Binomial(int n, int k) {
  double count = 1;
  for (int i = 0; i < k; ++i) count *= (n - i) / (i + 1.0);
  return count;
}

}  // namespace

// Builds the families. Most of a family's members share no link with its base and fall into one
// class, that of "strangers" (term_classes.h). Only the others are classified one by one.
class Candidates::Lister {
 public:
  Lister(const TermClassifier& classifier, int spins, std::vector<Family>& families,
         WorkMeter& meter)
      : classifier_(classifier), spins_(spins), families_(families), meter_(meter), near_(spins) {
    for (int spin = 0; spin < spins; ++spin) {
      is_term_.push_back(int{classifier.Contains(TermClassifier::Key(spin))});
    }
  }

  void AddSingles() {
    std::ranges::fill(near_, 1);
    AddFamily({}, 0, [](int) { return kNoClass; });
  }

  void AddPairs(int spin) {
    for (const int neighbour : classifier_.neighbours(spin)) {
      near_[neighbour] = 1;
      for (const int second : classifier_.neighbours(neighbour)) near_[second] = 1;
    }
    const std::array strangers = {StrangerClass(2, is_term_[spin]),
                                  StrangerClass(2, is_term_[spin] + 1)};
    AddFamily({spin}, spin + 1, [&](int other) { return strangers[is_term_[other]]; });
  }

  // Adds the monomials that differ in one spin from a term of two spins or more.
  void AddRelatives(const Monomial& term, int max_order) {
    const int order = term.size();
    const bool may_grow = order < max_order;
    if (may_grow) MarkNeighbours(term, order - 1);
    for (const int spin : term) near_[spin] = int{order > 3};
    const TermClass stranger = may_grow ? StrangerClass(order + 1, 1) : kNoClass;
    Family& family = AddFamily(term, 0, [&](int) { return stranger; });
    for (const int spin : term) {
      if (order <= 3) family.classes[spin] = kNoClass;
    }
  }

  // Adds the "orphans" of this order that begin with `prefix`: the monomials that have no parent in
  // the support, so that AddRelatives does not list them.
  void AddOrphans(Monomial prefix, int order) {
    const int next = prefix.empty() ? 0 : prefix.back() + 1;
    if (std::ssize(prefix) == order - 1) {
      if (next == spins_ || classifier_.Contains(TermClassifier::Key(prefix))) return;
      MarkNeighbours(prefix, order - 2);
      AddFamily(prefix, next, [&](int) { return StrangerClass(order, 0); }, /*orphans=*/true);
      return;
    }
    prefix.push_back(next);
    for (; prefix.back() < spins_; ++prefix.back()) AddOrphans(prefix, order);
  }

 private:
  void MarkNeighbours(const Monomial& base, int least_links) {
    for (const int spin : base) {
      for (const int neighbour : classifier_.neighbours(spin)) ++near_[neighbour];
    }
    for (uint8_t& links : near_) links = uint8_t{links >= least_links};
  }

  template <typename StrangerOf>
  Family& AddFamily(const Monomial& base, int first, const StrangerOf& stranger_of,
                    bool orphans = false) {
    Family family{base, first, std::vector<TermClass>(spins_ - first, kNoClass)};
    const uint64_t base_key = TermClassifier::Key(base);
    int classified = 0;
    for (int spin = first; spin < spins_; ++spin) {
      if (near_[spin] == 0) {
        family.classes[spin - first] = stranger_of(spin);
        continue;
      }
      ++classified;
      const uint64_t key = base_key ^ TermClassifier::Key(spin);
      if (classifier_.Contains(key) || (base.size() > 1 && !listed_.insert(key).second)) continue;
      const Monomial monomial = Multiply(base, {spin});
      if (orphans && classifier_.CountParents(monomial) > 0) continue;
      family.classes[spin - first] = classifier_.ClassOf(monomial);
    }
    meter_.Spend(kListingCost * spins_ + kClassifyingCost * classified);
    std::ranges::fill(near_, 0);
    return families_.emplace_back(std::move(family));
  }

  const TermClassifier& classifier_;
  const int spins_;
  std::vector<Family>& families_;
  WorkMeter& meter_;
  std::vector<int> is_term_;
  std::vector<uint8_t> near_;  // The spins that the next family must classify.
  absl::flat_hash_set<uint64_t> listed_;
};

Candidates::Candidates(std::span<const Monomial> support, int spins, const CandidateRules& rules,
                       WorkMeter& meter) {
  const TermClassifier classifier(support, spins);
  Lister lister(classifier, spins, families_, meter);
  lister.AddSingles();
  for (int spin = 0; spin + 1 < spins && rules.max_order > 1; ++spin) lister.AddPairs(spin);
  for (const Monomial& term : support) {
    if (term.size() > 1) lister.AddRelatives(term, rules.max_order);
  }
  for (int order = 3; order <= std::min(rules.max_order, kMaxExhaustiveOrder); ++order) {
    const double limit = order == 3 ? kMaxExhaustiveTriples : kMaxExhaustiveMonomials;
    if (rules.exhaustive && Binomial(spins, order) <= limit) lister.AddOrphans({}, order);
  }

  std::array<int, kTermClasses> listed = {};
  for (const Family& family : families_) {
    for (const TermClass member : family.classes) ++listed[member];
  }
  for (const Monomial& term : support) {
    support_classes_.push_back(term.empty() ? kNoClass : classifier.ClassOf(term));
    ++terms_[support_classes_.back()];
  }
  std::ranges::transform(listed, terms_, sizes_.begin(), std::plus());
  // The prior of an orphan counts all monomials of its order, whether or not they are listed.
  for (int order = 3; order <= std::min(spins, kMaxLearnedOrder); ++order) {
    const TermClass stranger = StrangerClass(order, 0);
    if (listed[stranger] > 0) continue;
    sizes_[stranger] = Binomial(spins, order);
    sizes_[stranger - 2] += sizes_[stranger] / spins;
  }
}

double Candidates::Penalty(TermClass term_class) const {
  // The share of the class that are terms, smoothed so that it is never 0 or 1.
  const double prior = (terms_[term_class] + 0.5) / (sizes_[term_class] + 2);
  return std::max(2.0, 2 * std::log((1 - prior) / prior) + 2);
}

std::vector<double> Candidates::SupportPenalties() const {
  std::vector<double> penalties;
  penalties.reserve(support_classes_.size());
  for (const TermClass term_class : support_classes_) penalties.push_back(Penalty(term_class));
  return penalties;
}

std::vector<Contender> Candidates::Shortlist(const LeastSquares& fit, int count,
                                             WorkMeter& meter) const {
  if (!(fit.residual_squares() > 0)) return {};
  std::array<double, kTermClasses> penalties;
  for (int i = 0; i < kTermClasses; ++i) penalties[i] = i == kNoClass ? HUGE_VAL : Penalty(i);
  const SignMatrix& samples = fit.samples();
  const SignPlanes residuals = SignPlanes::Quantize(fit.residuals(), kScreeningPlanes);
  // The terms' span holds a share of each candidate, and has absorbed as much of the residuals'
  // variance.
  const double free_share = 1 - std::min(0.9, 1.0 * fit.support().size() / samples.rows());
  const double scale = 1 / (fit.residual_squares() * std::sqrt(free_share));

  using Entry = std::tuple<double, int, int>;  // The net gain, the family and the spin.
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> best;
  double bar = -HUGE_VAL;
  std::vector<double> products;
  for (int index = 0; index < std::ssize(families_) && !meter.cancelled(); ++index) {
    const Family& family = families_[index];
    meter.Spend(samples.CorrelationCost(kScreeningPlanes) * family.classes.size() /
                samples.columns());
    samples.Correlate(residuals.Times(samples.Product(family.base)), products, family.first);
    for (int spin = family.first; spin < samples.columns(); ++spin) {
      const double net_gain =
          products[spin] * products[spin] * scale - penalties[family.classes[spin - family.first]];
      if (net_gain <= bar) continue;
      best.emplace(net_gain, index, spin);
      if (std::ssize(best) > count) best.pop();
      if (std::ssize(best) == count) bar = std::get<0>(best.top());
    }
  }
  std::vector<Contender> contenders;
  for (; !best.empty(); best.pop()) {
    const auto [net_gain, index, spin] = best.top();
    const Family& family = families_[index];
    contenders.push_back(
        {Multiply(family.base, {spin}), penalties[family.classes[spin - family.first]]});
  }
  return contenders;
}

}  // namespace natgrad

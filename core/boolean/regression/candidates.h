// The monomials that may join a regression's support, which is its set of terms, and the penalty
// that each must overcome to do so.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/boolean/regression/least_squares.h"
#include "core/boolean/regression/term_classes.h"
#include "core/support/paced_job.h"

namespace natgrad {

struct CandidateRules {
  int max_order = kMaxLearnedOrder;
  // Whether to include every monomial of an order that has few enough.
  bool exhaustive = false;
};

// All single spins and pairs, and each term with one spin added or removed.
class Candidates {
 public:
  // The products of one monomial with each spin from `first` on.
  struct Family {
    Monomial base;
    int first = 0;
    std::vector<TermClass> classes;  // kNoClass marks a term, or a member of another family.
  };

  // The support's orders are at most kMaxLearnedOrder.
  Candidates(std::span<const Monomial> support, int spins, const CandidateRules& rules,
             WorkMeter& meter);

  const std::vector<Family>& families() const { return families_; }
  // The class of each monomial of the support, or kNoClass for the constant.
  const std::vector<TermClass>& support_classes() const { return support_classes_; }

  // The number of monomials in a class, including those that are terms.
  double size(TermClass term_class) const { return sizes_[term_class]; }
  int terms(TermClass term_class) const { return terms_[term_class]; }

  // The penalty of least_squares.h for a member of the class: twice the prior log odds against its
  // being a term, plus 2. Without the 2, which is Akaike's penalty, the support grows without end.
  double Penalty(TermClass term_class) const;
  std::vector<double> SupportPenalties() const;

  // The `count` candidates that would gain most on their own, net of their penalty. The gains are
  // estimated from residuals rounded to three bits.
  std::vector<Contender> Shortlist(const LeastSquares& fit, int count, WorkMeter& meter) const;

 private:
  class Lister;

  std::vector<Family> families_;
  std::vector<TermClass> support_classes_;
  std::array<double, kTermClasses> sizes_ = {};
  std::array<int, kTermClasses> terms_ = {};
};

}  // namespace natgrad

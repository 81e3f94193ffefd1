// The monomials that may join a support, and what each must earn to do so.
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

// All singles and pairs, and each term with one spin added or removed.
class Candidates {
 public:
  // The products of one monomial with each spin from `first` on.
  struct Family {
    Monomial base;
    int first = 0;
    std::vector<TermClass> classes;  // kNoClass for a term, or for a member of another family.
  };

  // The support's orders are at most kMaxLearnedOrder.
  Candidates(std::span<const Monomial> support, int spins, const CandidateRules& rules,
             WorkMeter& meter);

  const std::vector<Family>& families() const { return families_; }
  // Of each monomial of the support, or kNoClass for the constant.
  const std::vector<TermClass>& support_classes() const { return support_classes_; }

  // Terms included.
  double size(TermClass term_class) const { return sizes_[term_class]; }
  int terms(TermClass term_class) const { return terms_[term_class]; }

  // Twice the log odds against a member of the class being a term, plus 2 without which the support
  // runs away.
  double Penalty(TermClass term_class) const;
  std::vector<double> SupportPenalties() const;

  // The `count` that would earn most on their own, judged on residuals rounded to three bits.
  std::vector<Contender> Shortlist(const LeastSquares& fit, int count, WorkMeter& meter) const;

 private:
  class Lister;

  std::vector<Family> families_;
  std::vector<TermClass> support_classes_;
  std::array<double, kTermClasses> sizes_ = {};
  std::array<int, kTermClasses> terms_ = {};
};

}  // namespace natgrad

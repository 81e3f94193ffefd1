#include "core/wrappers/patience.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

constexpr int64_t kMaxPatience = 1'000'000'000;
// The default patience is kBasePatience + kPatienceGrowth * sqrt(dimension). It is not tuned: more
// patience finds smaller regions that differ, and wastes more evaluations on a broken simulator.
constexpr int kBasePatience = 100;
constexpr int kPatienceGrowth = 10;

class Patience final : public ForwardingOptimizer {
 public:
  Patience(std::unique_ptr<Optimizer> inner, int64_t patience, bool chosen_by_user)
      : ForwardingOptimizer(std::move(inner)),
        patience_(patience),
        chosen_by_user_(chosen_by_user) {}

  std::optional<Point> Propose(Ticket ticket) override {
    return OutOfPatience() ? std::nullopt : inner().Propose(ticket);
  }

  Preparation Prepare(int count) const override {
    return OutOfPatience() ? nullptr : inner().Prepare(count);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    Note(outcome);
    if (!outcome.stopped_early) ++answered_;
    inner().Observe(ticket, point, outcome);
  }

  // Imported results do not use up the patience, so an earlier study that found nothing does not
  // stop this one.
  void Import(const Point& point, const Outcome& outcome) override {
    Note(outcome);
    inner().Import(point, outcome);
  }

  void SetBudget(std::optional<int64_t> budget) override {
    has_budget_ = budget.has_value();
    inner().SetBudget(budget);
  }

  std::optional<Convergence> Converged() const override {
    using enum Convergence::Reason;
    std::optional<Convergence> convergence = inner().Converged();
    if (varied_ || results_ == 0) return convergence;
    // All results so far are alike. That is the reason to report, unless the space is exhausted or
    // the search is still going on.
    if (convergence ? convergence->reason == kExhausted : !OutOfPatience()) return convergence;
    if (first_.failed)
      return Convergence{kAllFailed, absl::StrCat("all ", results_, " trials failed")};
    return Convergence{kAllEqual, absl::StrCat("all ", results_, " trials gave the same result")};
  }

  void Transfer(Archive& archive) override {
    archive(first_, varied_, results_, answered_, has_budget_, inner());
  }

 private:
  void Note(const Outcome& outcome) {
    if (outcome.stopped_early) return;
    if (results_++ == 0) first_ = outcome.ValueAndConstraints();
    varied_ = varied_ || !outcome.HasSameNumbers(first_);
  }

  bool OutOfPatience() const {
    if (varied_ || answered_ < patience_) return false;
    return first_.failed || chosen_by_user_ || !has_budget_;
  }

  const int64_t patience_;
  const bool chosen_by_user_;
  Outcome first_;
  bool varied_ = false;  // Whether any result has differed from `first_`.
  int64_t results_ = 0;
  int64_t answered_ = 0;  // The results that were not imported.
  bool has_budget_ = false;
};

}  // namespace

std::unique_ptr<Optimizer> WithPatience(std::unique_ptr<Optimizer> inner, const Space& space,
                                        OptionReader& options) {
  const int64_t automatic =
      kBasePatience + std::lround(kPatienceGrowth * std::sqrt(space.dimension()));
  const std::optional<int64_t> chosen = options.WholeNumber("patience", 2, kMaxPatience);
  return std::make_unique<Patience>(std::move(inner), chosen.value_or(automatic),
                                    chosen.has_value());
}

}  // namespace natgrad

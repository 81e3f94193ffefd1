#include "core/wrappers/patience.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

constexpr int64_t kMaxPatience = 1'000'000'000;

bool Alike(const Outcome& left, const Outcome& right) {
  if (left.failed || right.failed) return left.failed == right.failed;
  return left.value == right.value && left.constraints == right.constraints;
}

class Patience final : public ForwardingOptimizer {
 public:
  Patience(std::unique_ptr<Optimizer> inner, int64_t patience)
      : ForwardingOptimizer(std::move(inner)), patience_(patience) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (OutOfPatience()) return std::nullopt;
    std::optional<Point> point = inner().Propose(ticket);
    if (point) ++unanswered_;
    return point;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (results_++ == 0) first_ = outcome;
    varied_ = varied_ || !Alike(first_, outcome);
    // An earlier study that found nothing does not use up this one's patience.
    if (ticket != kNoTicket && unanswered_ > 0) {
      --unanswered_;
      ++answered_;
    }
    inner().Observe(ticket, point, outcome);
  }

  std::optional<Convergence> Converged() const override {
    using enum Convergence::Reason;
    std::optional<Convergence> convergence = inner().Converged();
    if (varied_ || results_ == 0) return convergence;
    if (convergence ? convergence->reason == kExhausted : !OutOfPatience()) return convergence;
    if (first_.failed)
      return Convergence{kAllFailed, absl::StrCat("all ", results_, " trials failed")};
    return Convergence{kAllEqual, absl::StrCat("all ", results_, " trials gave the same result")};
  }

  void Transfer(Archive& archive) override {
    archive(first_, varied_, results_, unanswered_, answered_, inner());
  }

 private:
  bool OutOfPatience() const { return !varied_ && answered_ >= patience_; }

  const int64_t patience_;
  Outcome first_;
  bool varied_ = false;
  int64_t results_ = 0;
  // Counts of proposals.
  int64_t unanswered_ = 0;
  int64_t answered_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> WithPatience(std::unique_ptr<Optimizer> inner, const Space& space,
                                        OptionReader& options) {
  const int64_t automatic = 100 + std::lround(10 * std::sqrt(space.dimension()));
  return std::make_unique<Patience>(
      std::move(inner), options.WholeNumber("patience", 2, kMaxPatience).value_or(automatic));
}

}  // namespace natgrad

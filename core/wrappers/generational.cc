#include "core/wrappers/generational.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/support/archive.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

// A memory limit: the residuals that are held until the end of a generation take about 32 MB at
// most.
constexpr size_t kMaxHeldResiduals = 4'000'000;

class Generational final : public ForwardingOptimizer {
 public:
  Generational(std::unique_ptr<Optimizer> inner, bool noisy)
      : ForwardingOptimizer(std::move(inner)), noisy_(noisy) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (held_.empty()) DrawGeneration();
    if (waiting_.empty()) return std::nullopt;
    const size_t member = waiting_.front();
    waiting_.pop_front();
    in_flight_[ticket] = member;
    return held_[member].point;
  }

  Preparation Prepare(int /*count*/) const override {
    return held_.empty() ? inner().Prepare(inner().GenerationSize()) : nullptr;
  }

  void Observe(Ticket ticket, const Point& /*point*/, const Outcome& outcome) override {
    if (const auto flight = in_flight_.extract(ticket)) Hold(flight.mapped(), outcome);
    PassOnIfComplete();
  }

  void Import(const Point& point, const Outcome& outcome) override {
    if (!AnswerWaitingTwin(point, outcome)) {
      held_.push_back({kNoTicket, point});
      Hold(held_.size() - 1, outcome);
    }
    PassOnIfComplete();
  }

  void Withdraw(Ticket ticket) override {
    in_flight_.erase(ticket);
    PassOnIfComplete();
  }

  // This call is dropped, because its timing depends on the order of the results. The registry puts
  // a second model check inside this wrapper, which sees them in a fixed order.
  void RefuteModel(std::span<const Observation> /*counterexamples*/) override {}

  std::optional<Convergence> Converged() const override {
    return held_.empty() ? inner().Converged() : std::nullopt;
  }

  void Transfer(Archive& archive) override {
    archive(last_inner_ticket_, held_, waiting_, in_flight_, inner());
  }

 private:
  // A point of the current generation, or an imported result.
  struct Held {
    void Transfer(Archive& archive) { archive(inner_ticket, point, outcome); }

    Ticket inner_ticket = kNoTicket;  // kNoTicket for an imported result.
    Point point;
    std::optional<Outcome> outcome = {};
  };

  void DrawGeneration() {
    for (int left = inner().GenerationSize(); left > 0; --left) {
      std::optional<Point> point = inner().Propose(last_inner_ticket_ + 1);
      if (!point) return;
      waiting_.push_back(held_.size());
      held_.push_back({++last_inner_ticket_, *std::move(point)});
    }
  }

  // Stores an outcome. Whether it keeps its residuals depends on its position in the generation,
  // since nothing may depend on the order of arrival.
  void Hold(size_t position, const Outcome& outcome) {
    const bool fits = position * outcome.residuals.size() < kMaxHeldResiduals;
    held_[position].outcome = fits ? outcome : outcome.WithoutResiduals();
  }

  // If an imported point equals one that is drawn but not yet handed out, its outcome answers that
  // one. Returns whether it did. Under noise the point is still evaluated.
  bool AnswerWaitingTwin(const Point& point, const Outcome& outcome) {
    if (noisy_) return false;
    const auto twin =
        std::ranges::find_if(waiting_, [&](size_t member) { return held_[member].point == point; });
    if (twin == waiting_.end()) return false;
    Hold(*twin, outcome);
    waiting_.erase(twin);
    return true;
  }

  void PassOnIfComplete() {
    if (!waiting_.empty() || !in_flight_.empty()) return;
    for (const Held& held : std::exchange(held_, {})) {
      if (!held.outcome) {
        inner().Withdraw(held.inner_ticket);
      } else if (held.inner_ticket == kNoTicket) {
        inner().Import(held.point, *held.outcome);
      } else {
        inner().Observe(held.inner_ticket, held.point, *held.outcome);
      }
    }
  }

  const bool noisy_;
  Ticket last_inner_ticket_ = kNoTicket;
  std::vector<Held> held_;  // The generation, then imported results.
  // Positions in `held_`: of the points that are not yet handed out, and of those in flight.
  std::deque<size_t> waiting_;
  absl::flat_hash_map<Ticket, size_t> in_flight_;
};

}  // namespace

std::unique_ptr<Optimizer> WithGenerations(std::unique_ptr<Optimizer> inner, bool noisy) {
  return std::make_unique<Generational>(std::move(inner), noisy);
}

}  // namespace natgrad

#include "core/wrappers/first_guess.h"

#include <utility>

#include "core/support/archive.h"
#include "core/support/random.h"
#include "core/support/stable_hash.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

class FirstGuess final : public ForwardingOptimizer {
 public:
  FirstGuess(std::unique_ptr<Optimizer> inner, Point guess)
      : ForwardingOptimizer(std::move(inner)), guess_(std::move(guess)) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (!guess_) return inner().Propose(ticket);
    guess_ticket_ = ticket;
    return std::exchange(guess_, std::nullopt);
  }

  Preparation Prepare(int count) const override {
    if (guess_) --count;
    return count > 0 ? inner().Prepare(count) : nullptr;
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (ticket == guess_ticket_) return inner().Import(point, outcome);
    inner().Observe(ticket, point, outcome);
  }

  void Import(const Point& point, const Outcome& outcome) override {
    if (point == guess_) guess_.reset();
    inner().Import(point, outcome);
  }

  void Transfer(Archive& archive) override { archive(guess_, guess_ticket_, inner()); }

 private:
  std::optional<Point> guess_;  // Until it is proposed or imported.
  Ticket guess_ticket_ = kNoTicket;
};

}  // namespace

std::unique_ptr<Optimizer> WithFirstGuess(std::unique_ptr<Optimizer> inner,
                                          const Problem& problem) {
  Random random(CombineHash(problem.seed, StableHash("first guess")));
  return std::make_unique<FirstGuess>(std::move(inner),
                                      problem.allowed ? problem.allowed->InitialOrSample(random)
                                                      : problem.space.InitialOrSample(random));
}

}  // namespace natgrad

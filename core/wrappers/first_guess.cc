#include "core/wrappers/first_guess.h"

#include <utility>

#include "core/archive.h"
#include "core/random.h"
#include "core/stable_hash.h"
#include "core/wrappers/forwarding.h"

namespace natgrad {
namespace {

class FirstGuess final : public ForwardingOptimizer {
 public:
  FirstGuess(std::unique_ptr<Optimizer> inner, Point guess)
      : ForwardingOptimizer(std::move(inner)), guess_(std::move(guess)) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (guess_) return std::exchange(guess_, std::nullopt);
    return inner().Propose(ticket);
  }

  void Transfer(Archive& archive) override { archive(guess_, inner()); }

 private:
  std::optional<Point> guess_;
};

}  // namespace

std::unique_ptr<Optimizer> WithFirstGuess(std::unique_ptr<Optimizer> inner, const Space& space,
                                          uint64_t seed) {
  Random random(CombineHash(seed, StableHash("first guess")));
  return std::make_unique<FirstGuess>(std::move(inner), space.InitialOrSample(random));
}

}  // namespace natgrad

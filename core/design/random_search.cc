#include "core/design/random_search.h"

#include "core/design/design_search.h"
#include "core/support/archive.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

class RandomSearch final : public Optimizer {
 public:
  RandomSearch(const Problem& problem, int population)
      : space_(problem.space),
        allowed_(problem.allowed),
        population_(population),
        random_(problem.seed) {}

  std::optional<Point> Propose(Ticket /*ticket*/) override {
    return allowed_ ? allowed_->Sample(random_) : space_.SampleUniformly(random_);
  }

  void Observe(Ticket /*ticket*/, const Point& /*point*/, const Outcome& /*outcome*/) override {}
  void Import(const Point& /*point*/, const Outcome& /*outcome*/) override {}
  void Withdraw(Ticket /*ticket*/) override {}
  int GenerationSize() const override { return population_; }
  std::optional<Convergence> Converged() const override { return std::nullopt; }

  Distribution Describe() const override {
    return {.algorithm = "random", .population = population_};
  }

  void Transfer(Archive& archive) override { archive(random_); }

 private:
  const Space space_;
  const std::optional<AllowedPoints> allowed_;
  const int population_;
  Random random_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeRandomSearch(const Problem& problem,
                                                            OptionReader& options) {
  return std::make_unique<RandomSearch>(problem, ReadDesignPopulation(options));
}

}  // namespace natgrad

#include "core/igo/igo.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/igo/categorical_family.h"
#include "core/igo/gaussian_igo.h"
#include "core/igo/quantile_weights.h"
#include "core/support/archive.h"
#include "core/support/batcher.h"
#include "core/wrappers/restarts.h"

namespace natgrad {
namespace {

// A memory limit on the size of a batch times the number of variables: 50 MB of levels.
constexpr int kMaxBatchNumbers = 25'000'000;

// A run stalls when it has gone without a gain for all of the following. The values are heuristics:
// longer waits polish a run further, and leave fewer evaluations for restarts.
constexpr int64_t kLeastStallBatches = 10;
// Batches, in multiples of the distribution's time constant 1 / learning_rate.
constexpr double kStallTimeConstants = 5;
// Results for each parameter. At the margin, about one sample in e * dimension is a given neighbour
// of the center, so each neighbour is then tried about seven times.
constexpr int64_t kStallResultsPerParameter = 20;

struct IgoSettings {
  int population = 0;
  double learning_rate = 0;
  QuantileWeights::Shape shape = QuantileWeights::Shape::kLinear;
  std::optional<double> selection = {};  // For truncation. Unset: the best result alone.
};

// The settings of the classical methods, and by default of linear weights. The weights define each
// method. The populations and the other rates are heuristics with no recorded tuning, which the
// options override.
IgoSettings Preset(const std::string& name, int dimension) {
  using enum QuantileWeights::Shape;
  const double root = std::sqrt(dimension);
  const int small = 4 + 2 * static_cast<int>(std::lround(root));
  // A population of the order sqrt(n) ln n, at which selection outweighs genetic drift on OneMax
  // (Sudholt and Witt, 2016, for the compact GA).
  const int steady = 10 + 2 * static_cast<int>(std::lround(root * std::log1p(dimension) / 2));
  if (name == "pbil") return {small, 0.1, kTruncation};
  if (name == "compact-ga") return {2, 1.0 / steady, kSigned};
  if (name == "umda") return {steady, 1, kTruncation, 0.5};
  if (name == "cross-entropy") return {5 * small, 0.7, kTruncation, 0.1};
  return {small, 0.5, kLinear};
}

absl::StatusOr<IgoSettings> ReadIgoSettings(OptionReader& options, int dimension, int max_batch) {
  IgoSettings settings =
      Preset(options.OneOf("preset", {"linear", "pbil", "compact-ga", "umda", "cross-entropy"})
                 .value_or(""),
             dimension);
  settings.population = options.WholeNumber("population", 2, max_batch)
                            .value_or(std::min(settings.population, max_batch));
  settings.learning_rate =
      options.Number("learning_rate", 1e-6, 1).value_or(settings.learning_rate);
  if (const std::optional<double> selection = options.Number("selection", 1e-6, 0.99)) {
    if (settings.shape != QuantileWeights::Shape::kTruncation) {
      return FieldError("options.selection", "needs the preset pbil, umda or cross-entropy");
    }
    settings.selection = selection;
  }
  return settings;
}

int MaxBatch(const Space& space) {
  return std::min(kMaxPopulation, kMaxBatchNumbers / space.size());
}

BatchRules RulesFor(const IgoSettings& settings, int dimension, int max_batch) {
  return {.population = settings.population,
          .max_size = max_batch,
          .stall_batches = std::max<int64_t>(
              kLeastStallBatches, std::lround(kStallTimeConstants / settings.learning_rate)),
          .stall_results = kStallResultsPerParameter * dimension};
}

// One run on a discrete space, from its first distribution until it stalls.
class IgoRun final : public Optimizer {
 public:
  IgoRun(std::unique_ptr<IgoFamily> family, const IgoSettings& settings, const BatchRules& rules,
         uint64_t seed)
      : settings_(settings), family_(std::move(family)), batcher_(rules), random_(seed) {}

  std::optional<Point> Propose(Ticket ticket) override {
    if (Converged()) return std::nullopt;
    batcher_.Launch(ticket);
    return family_->Sample(random_);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    if (batcher_.Add(ticket, outcome)) points_.push_back(family_->LevelsOf(point));
    if (batcher_.ready()) Update();
  }

  void Import(const Point& point, const Outcome& outcome) override {
    if (batcher_.Import(outcome)) points_.push_back(family_->LevelsOf(point));
    if (batcher_.ready()) Update();
  }

  void Withdraw(Ticket ticket) override { batcher_.Withdraw(ticket); }

  int GenerationSize() const override { return settings_.population; }

  std::optional<Convergence> Converged() const override { return batcher_.Converged(); }

  Distribution Describe() const override {
    Distribution distribution = batcher_.Describe("igo");
    family_->Describe(distribution);
    return distribution;
  }

  void Transfer(Archive& archive) override { archive(*family_, batcher_, random_, points_); }

 private:
  void Update() {
    // With many workers a batch is larger than the population, and takes a longer step in
    // proportion.
    const double step =
        std::min(settings_.learning_rate * points_.size() / settings_.population, 1.0);
    const QuantileWeights shape{settings_.shape,
                                settings_.selection.value_or(1.0 / settings_.population)};
    std::vector<double> weights = shape.Of(batcher_.Close());
    for (double& weight : weights) weight *= step;
    family_->Step(points_, weights);
    points_.clear();
  }

  const IgoSettings settings_;
  const std::unique_ptr<IgoFamily> family_;
  Batcher batcher_;
  Random random_;
  std::vector<IgoFamily::Levels> points_;  // The points of the batch being gathered.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeIgo(const Problem& problem, OptionReader& options) {
  if (!IsCategorical(problem.space)) return MakeGaussianIgo(problem, options);
  const IgoFamilyPlan plan = PlanCategoricalFamily(problem.space, options);
  const int max_batch = MaxBatch(problem.space);
  NATGRAD_ASSIGN_OR_RETURN(const IgoSettings settings,
                           ReadIgoSettings(options, plan.dimension, max_batch));
  const BatchRules rules = RulesFor(settings, plan.dimension, max_batch);
  return WithRestarts(
      [plan, settings, rules](int restart, uint64_t seed) {
        return std::make_unique<IgoRun>(plan.start(/*from_initial=*/restart == 0), settings, rules,
                                        seed);
      },
      problem.seed, options);
}

int ReadLinearIgoPopulation(const Space& space, OptionReader& options) {
  const int usual = Preset("linear", space.dimension()).population;
  return options.WholeNumber("population", 2, MaxBatch(space))
      .value_or(std::min(usual, MaxBatch(space)));
}

std::unique_ptr<Optimizer> MakeLinearIgoRun(std::unique_ptr<IgoFamily> family, const Space& space,
                                            int population, uint64_t seed) {
  IgoSettings settings = Preset("linear", space.dimension());
  settings.population = std::min(population, MaxBatch(space));
  return std::make_unique<IgoRun>(std::move(family), settings,
                                  RulesFor(settings, space.dimension(), MaxBatch(space)), seed);
}

}  // namespace natgrad

#include "core/boolean/sngd/settings.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "core/boolean/regression/subset_selection.h"
#include "core/boolean/sngd/statistics.h"

namespace natgrad {
namespace {

using Model = SngdSettings::Model;

// Limits on the memory of the kept results, with and without the option "memory". A result takes a
// byte for each spin, and in a regression a bit for each statistic.
constexpr int kMaxKeptBytes = 100'000'000;
constexpr int kMaxAutomaticKeptBytes = 32'000'000;
constexpr int kMaxSweeps = 100'000;

// The default sizes, here and in ReadSizes, are heuristics. bench/boolean_evaluations.py measures
// their effect.
// The default memory when statistics are selected, and when they are known.
constexpr int kMemoryPerSpin = 40;
constexpr int kLeastSelectingMemory = 1000;
constexpr int kMemoryPerStatistic = 4;
constexpr int kLeastRegressionMemory = 40;
// A batch has at least one result for so many known statistics.
constexpr int kStatisticsPerResult = 16;
// A run stalls after so many batches without a gain and, on independent variables, so many results
// for each spin.
constexpr int kSngdStallBatches = 10;
constexpr int kStallResultsPerSpin = 20;

// `words` name the enumerators in their order.
template <typename Enum>
std::optional<Enum> ReadEnum(OptionReader& options, const std::string& name,
                             const std::vector<std::string>& words) {
  const std::optional<std::string> word = options.OneOf(name, words);
  if (!word) return std::nullopt;
  return static_cast<Enum>(std::ranges::find(words, *word) - words.begin());
}

// Refuses the first of these options that is set. An option that would have no effect is probably a
// mistake.
absl::Status RefuseAny(const OptionReader& options, const std::vector<std::string>& names,
                       const std::string& cause) {
  NATGRAD_RETURN_IF_ERROR(options.first_error());
  for (const std::string& name : names) {
    if (options.Has(name)) return FieldError("options." + name, cause);
  }
  return absl::OkStatus();
}

absl::Status ReadModel(const Space& space, OptionReader& options, SngdSettings& settings) {
  const std::optional<bool> hierarchical = options.Flag("hierarchical");
  NATGRAD_ASSIGN_OR_RETURN(settings.statistics, ReadStatistics(space, hierarchical, options));
  const std::optional<std::string> word =
      options.OneOf("model", {"independence", "learned", "transformed"});
  settings.hierarchical = hierarchical.value_or(false);
  settings.max_order =
      options.WholeNumber("max_order", 1, kMaxLearnedOrder).value_or(kMaxLearnedOrder);
  NATGRAD_RETURN_IF_ERROR(options.first_error());

  if (!settings.statistics.empty()) {
    settings.model = Model::kGiven;
    return RefuseAny(options, {"model", "max_order"}, "excludes the options monomials and graph");
  }
  if (word.value_or("independence") == "independence" || settings.size == 0) {
    settings.statistics = SingleSpins(settings.size);
  } else if (settings.size <= kMaxRegressionSpins) {
    settings.model = word == "learned" ? Model::kLearned : Model::kTransformed;
  } else {
    return FieldError("options.model",
                      absl::StrCat("can be learned for at most ", kMaxRegressionSpins,
                                   " variables, but there are ", settings.size));
  }
  if (settings.model == Model::kLearned || settings.size == 0) return absl::OkStatus();
  NATGRAD_RETURN_IF_ERROR(RefuseAny(options, {"hierarchical"},
                                    "needs the option monomials or graph, or the model learned"));
  if (settings.model == Model::kTransformed) return absl::OkStatus();
  return RefuseAny(options, {"max_order"}, "needs the model learned or transformed");
}

absl::Status ReadSizes(OptionReader& options, SngdSettings& settings) {
  const int size = settings.size;
  const int statistics = settings.statistics.size();
  const int row_bytes = std::max({size, statistics / 8, 1});
  const int max_rows = std::min(kMaxPopulation, kMaxKeptBytes / row_bytes);

  int population = 4 + std::lround(2 * std::sqrt(size));
  int memory = 0;
  if (settings.selects_statistics()) {
    population = std::max(population, size / 2);
    memory = kMemoryPerSpin * size + kLeastSelectingMemory;
  } else if (settings.model == Model::kGiven || settings.regresses()) {
    population = std::max(population, statistics / kStatisticsPerResult);
    memory = kMemoryPerStatistic * statistics + kLeastRegressionMemory;
  }
  population = options.WholeNumber("population", 2, max_rows).value_or(population);
  memory = std::max(population, std::min(memory, kMaxAutomaticKeptBytes / row_bytes));
  settings.memory = options.WholeNumber("memory", 2, max_rows).value_or(std::min(memory, max_rows));
  NATGRAD_RETURN_IF_ERROR(options.first_error());
  if (settings.memory < population) {
    return FieldError("options.memory", absl::StrCat("must be at least the population, ",
                                                     population, ", but is ", settings.memory));
  }
  // When every rarer value has its least probability of 1 / size, one sample in e * size flips a
  // given spin and no other. A run also goes on until it has replaced all results in its memory,
  // which may be misleading it.
  settings.batches = {
      .population = population,
      .max_size = max_rows,
      .stall_batches = kSngdStallBatches,
      .stall_results =
          std::max(settings.samples_exactly() ? kStallResultsPerSpin * size : 0, settings.memory)};
  return absl::OkStatus();
}

absl::Status ReadGradient(OptionReader& options, SngdSettings& settings) {
  using Method = GradientEstimator::Method;
  using Values = SngdSettings::Values;
  const bool plain = settings.model == Model::kIndependence;
  settings.selection = options.Number("selection", 0.01, 1).value_or(1);
  settings.values = ReadEnum<Values>(options, "values", {"auto", "raw", "ranks"})
                        .value_or(plain ? Values::kRanks : Values::kAuto);
  settings.natural = options.OneOf("gradient", {"natural", "vanilla"}) != "vanilla";
  settings.estimator =
      ReadEnum<Method>(options, "estimator", {"diagonal", "covariance", "regression"});
  if (plain && !settings.estimator) settings.estimator = Method::kDiagonal;
  settings.ridge = options.Number("ridge", 0, 1e6);
  settings.learning_rate = options.Number("learning_rate", 1e-6, 1e3);
  settings.max_kl = options.Number("max_kl", 1e-9, 1e6);

  if (!settings.natural) {
    return RefuseAny(options, {"estimator", "ridge"}, "needs the natural gradient");
  }
  const int most =
      settings.model == Model::kTransformed ? settings.size : settings.statistics.size();
  if (settings.estimator == Method::kCovariance && most > kMaxCovarianceStatistics) {
    return FieldError("options.estimator",
                      absl::StrCat("covariance takes at most ", kMaxCovarianceStatistics,
                                   " statistics, but the model has ", most));
  }
  return absl::OkStatus();
}

absl::Status ReadSampler(OptionReader& options, SngdSettings& settings) {
  settings.chain = {.cooling = ReadEnum<Cooling::Scheme>(options, "cooling",
                                                         {"geometric", "linear", "inverse-linear"})
                                   .value_or(Cooling::Scheme::kLinear),
                    .first_temperature = options.Number("first_temperature", 1, 1e6),
                    .sweeps = options.WholeNumber("sweeps", 1, kMaxSweeps)};
  settings.pool = ReadEnum<SngdSettings::Pool>(options, "pool", {"uniform", "latest", "best"})
                      .value_or(SngdSettings::Pool::kUniform);
  if (!settings.samples_exactly() || settings.size == 0) return absl::OkStatus();
  return RefuseAny(options, {"cooling", "first_temperature", "sweeps", "pool"},
                   "is for the Gibbs sampler, but this model is sampled exactly");
}

}  // namespace

absl::StatusOr<SngdSettings> SngdSettings::Read(const Problem& problem, OptionReader& options) {
  const Space& space = problem.space;
  SngdSettings settings{.size = static_cast<int>(space.free_variables().size())};
  NATGRAD_RETURN_IF_ERROR(ReadModel(space, options, settings));
  settings.keeps_repeats = problem.noisy || settings.model == Model::kIndependence;
  NATGRAD_RETURN_IF_ERROR(ReadGradient(options, settings));
  NATGRAD_RETURN_IF_ERROR(ReadSizes(options, settings));
  NATGRAD_RETURN_IF_ERROR(ReadSampler(options, settings));
  return settings;
}

}  // namespace natgrad

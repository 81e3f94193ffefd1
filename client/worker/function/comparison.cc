#include "client/worker/function/comparison.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <numeric>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/cpp/trial.h"
#include "client/worker/input/inputs.h"

namespace natgrad::worker {
namespace {

// Bounds the time that a check spends listing the trials of a large session.
constexpr int kMaxScannedTrials = 1000;

// Differences below these tolerances are taken for rounding. The first is relative to the number
// itself. The second is relative to the number's usual size, since a value near zero may be the
// difference of larger ones. Not tuned: both lie well above a double's precision of 2e-16.
constexpr double kRelativeRounding = 1e-9;
constexpr double kCancellation = 1e-12;

// A simulator counts as deterministic if this many draws agree. Not tuned: each draw costs a
// simulation.
constexpr int kAgreeingDraws = 3;

// A noisy number is drawn until the stored value lies within a limit of the draws' mean, measured
// in standard deviations. The limit grows with each draw, so that a few draws cannot excuse a real
// change. By Student's t with 7 degrees of freedom, Gaussian noise alone exceeds a final limit of 4
// once in 200 times, and one of 8 once in 10,000. The wide limit is for constraints, which may be
// many, and for a session's only trial, which no second trial can confirm.
constexpr int kMaxDraws = 8;
constexpr double kUsualDeviations = 4;
constexpr double kWideDeviations = 8;

// The numbers of one result, by the name that messages give them.
using Numbers = std::map<std::string, double>;

std::string QuotedMetric(const std::string& metric) { return absl::StrCat("\"", metric, "\""); }

int ResidualCount(const v1::Trial& trial) { return trial.residual_count(); }
int ResidualCount(const v1::Result& result) { return result.residuals_size(); }

// Returns the numbers of a trial or a result that the search uses. Other metrics, such as a run
// time, may differ from run to run.
template <typename Told>
Numbers SearchedNumbers(const Simulator& simulator, const Told& told, bool noisy = false) {
  Numbers numbers;
  for (const std::string& metric : GoalMetrics(simulator)) {
    // A formula may have a value although one of its metrics is missing or infinite.
    if (!told.metrics().contains(metric) || !std::isfinite(told.metrics().at(metric))) continue;
    numbers[QuotedMetric(metric)] = told.metrics().at(metric);
  }
  if (!told.residuals().empty()) {
    numbers[QuotedMetric(simulator.spec.objectives(0).metric())] = SumOfSquares(told.residuals());
  }
  if (const int count = ResidualCount(told); count > 0) numbers["the number of residuals"] = count;
  numbers["the number of constraints"] = told.constraints_size();
  for (int i = 0; i < told.constraints_size(); ++i) {
    numbers[absl::StrCat("constraints[", i, "]")] = told.constraints(i);
  }
  if (noisy) return numbers;
  for (const auto& [name, value] : told.gradient()) {
    const auto elements = value.has_real() ? std::vector{value.real()} : client::Elements(value);
    for (size_t i = 0; i < elements.size(); ++i) {
      numbers[absl::StrCat("gradient.", name, "[", i, "]")] = elements[i];
    }
  }
  return numbers;
}

// The typical magnitude of the named number. It is the lower median, so that one huge penalty value
// has no effect.
double UsualSize(const std::vector<Numbers>& trials, const std::string& name) {
  std::vector<double> sizes;
  for (const Numbers& numbers : trials) {
    if (numbers.contains(name)) sizes.push_back(std::abs(numbers.at(name)));
  }
  std::ranges::sort(sizes);
  return sizes[(sizes.size() - 1) / 2];
}

double MeanOf(const std::vector<double>& draws) {
  return std::accumulate(draws.begin(), draws.end(), 0.0) / static_cast<double>(draws.size());
}

// Whether `stored` could be one more of the draws: it lies in their prediction interval, mean +-
// deviations * s * sqrt(1 + 1/n).
bool FitsDraws(double stored, const std::vector<double>& draws, double deviations) {
  const auto count = static_cast<double>(draws.size());
  const double mean = MeanOf(draws);
  double squares = 0;
  for (const double draw : draws) squares += (draw - mean) * (draw - mean);
  const double deviation = count > 1 ? std::sqrt(squares / (count - 1) * (1 + 1 / count)) : 0;
  return std::abs(stored - mean) <= deviations * deviation + kRelativeRounding * std::abs(stored);
}

// Whether the number takes few values, as a count or a 0/1 outcome does, and `value` is among them.
// Equal draws of such a number do not show that it has no noise.
bool IsUsualOutcome(const Simulator& simulator, const std::vector<v1::Trial>& trials,
                    const std::string& name, double value) {
  std::set<double> outcomes;
  for (const v1::Trial& trial : trials) {
    const Numbers numbers = SearchedNumbers(simulator, trial, /*noisy=*/true);
    if (numbers.contains(name)) outcomes.insert(numbers.at(name));
  }
  return outcomes.contains(value) && outcomes.size() <= std::max<size_t>(2, trials.size() / 2);
}

std::string DifferenceText(const v1::Trial& trial, const std::string& name, double stored,
                           const std::string& now) {
  return absl::StrCat("In trial ", trial.id(), ", ", name, " was ", NumberText(stored),
                      ", and now ", now);
}

std::string FailureText(const v1::Spec& spec, const v1::Trial& trial, const std::string& reason) {
  return DifferenceText(trial, QuotedMetric(spec.objectives(0).metric()), trial.value(),
                        "the trial fails: " + reason);
}

// Chooses the completed trials to evaluate again, so that a change of the simulator is likely to
// show in at least one.
absl::StatusOr<std::vector<v1::Trial>> ChooseTrialsToRepeat(const Simulator& simulator,
                                                            const client::Session& session,
                                                            const v1::Session& state, bool noisy) {
  // The best trial alone hides a new factor on a value of 0, or a new penalty far from it. In a
  // noisy session the best and the worst were lucky and unlucky, so the choice ignores the values.
  const bool maximize = state.spec().objectives(0).direction() == v1::DIRECTION_MAXIMIZE;
  std::vector<std::string> orders = {maximize ? "value" : "value desc", "id"};
  if (noisy) orders = {"id desc", "id", "id"};
  std::vector<v1::Trial> chosen;
  // An imported result may have been rounded or measured, so it serves only if there is no other.
  for (const bool takes_imported : {false, true}) {
    const auto choose = [&](const v1::Trial& trial) {
      const auto alike = [&](const v1::Trial& other) {
        return noisy ? other.id() == trial.id() : other.value() == trial.value();
      };
      if (trial.stopped_early()) return false;
      if ((trial.imported() && !takes_imported) || std::ranges::any_of(chosen, alike)) return false;
      // A fork or an import may bring points that have more digits than the formats write.
      if (trial.imported() && !CheckFormats(simulator, trial).ok()) return false;
      chosen.push_back(trial);
      return true;
    };
    if (!noisy && state.has_best_trial()) choose(state.best_trial());
    for (const std::string& order : orders) {
      int scanned = 0;
      const auto visit = [&](const v1::Trial& trial) {
        const bool enough = choose(trial) || ++scanned == kMaxScannedTrials;
        return enough ? absl::AbortedError("enough") : absl::OkStatus();
      };
      absl::Status status =
          session.ForEachTrial(visit, "state = completed", order, client::Residuals::kOmit);
      if (!status.ok() && !absl::IsAborted(status)) return status;
    }
    if (!chosen.empty()) break;
  }
  return chosen;
}

// Returns a future for each trial. Unless `in_parallel`, a trial is compared only when its future
// is read.
template <typename Compare>
auto StartComparisons(const std::vector<v1::Trial>& trials, bool in_parallel, Compare compare) {
  std::vector<std::future<std::invoke_result_t<Compare, v1::Trial>>> findings;
  findings.reserve(trials.size());
  for (const v1::Trial& trial : trials) {
    findings.push_back(
        std::async(in_parallel ? std::launch::async : std::launch::deferred, compare, trial));
  }
  return findings;
}

}  // namespace

absl::StatusOr<std::vector<v1::Trial>> NewestTrials(const client::Session& session,
                                                    const std::string& filter) {
  std::vector<v1::Trial> trials;
  const auto visit = [&](const v1::Trial& trial) {
    trials.push_back(trial);
    trials.back().clear_params();  // They may be large.
    trials.back().clear_gradient();
    return std::ssize(trials) == kMaxScannedTrials ? absl::AbortedError("enough")
                                                   : absl::OkStatus();
  };
  absl::Status status = session.ForEachTrial(visit, filter, "id desc", client::Residuals::kOmit);
  if (!status.ok() && !absl::IsAborted(status)) return status;
  return trials;
}

Comparison::Comparison(Simulator simulator, EvaluatorOptions options, const Event& stop)
    : simulator_(std::move(simulator)), options_(std::move(options)), stop_(stop) {
  simulator_.keep = Keep::kNone;
}

absl::StatusOr<bool> Comparison::HasTrialToRepeat(const client::Session& session,
                                                  const v1::Session& state) const {
  NATGRAD_ASSIGN_OR_RETURN(const Trials trials, ChooseTrialsToRepeat(simulator_, session, state,
                                                                     simulator_.spec.noisy()));
  return !trials.empty();
}

absl::StatusOr<std::optional<std::string>> Comparison::FindDifference(
    const client::Session& session, const v1::Session& state, bool in_parallel) const {
  if (!simulator_.spec.noisy()) {
    NATGRAD_ASSIGN_OR_RETURN(const Trials trials,
                             ChooseTrialsToRepeat(simulator_, session, state, /*noisy=*/false));
    const auto compare = [&](const v1::Trial& trial) { return CompareExact(trial, trials); };
    std::optional<Difference> difference;
    for (auto& finding : StartComparisons(trials, in_parallel, compare)) {
      NATGRAD_ASSIGN_OR_RETURN(difference, finding.get());
      if (difference) break;
    }
    if (!difference) return std::nullopt;
    if (!difference->doubtful) return difference->text;
  }
  NATGRAD_ASSIGN_OR_RETURN(const Trials trials,
                           ChooseTrialsToRepeat(simulator_, session, state, /*noisy=*/true));
  NATGRAD_ASSIGN_OR_RETURN(Trials stored, NewestTrials(session, "state = completed"));
  std::erase_if(stored, [](const v1::Trial& trial) { return trial.stopped_early(); });
  const auto compare = [&](const v1::Trial& trial) { return CompareNoisy(trial, stored); };
  // One stored value may be an outlier, so a doubtful difference needs a second one.
  size_t differences = 0;
  for (auto& finding : StartComparisons(trials, in_parallel, compare)) {
    NATGRAD_ASSIGN_OR_RETURN(const auto difference, finding.get());
    if (!difference) continue;
    ++differences;
    if (!difference->doubtful || differences == 2 || trials.size() == 1) return difference->text;
  }
  return std::nullopt;
}

absl::StatusOr<bool> Comparison::GivesAgain(v1::Trial trial, const v1::Result& result) const {
  if (result.has_failure() || result.stopped_early()) {
    // The run still shows which files the simulator writes.
    NATGRAD_RETURN_IF_ERROR(Repeat(trial, 0).status());
    return false;
  }
  *trial.mutable_metrics() = result.metrics();
  *trial.mutable_constraints() = result.constraints();
  *trial.mutable_gradient() = result.gradient();
  *trial.mutable_residuals() = result.residuals();
  NATGRAD_ASSIGN_OR_RETURN(auto difference, CompareExact(trial, {trial}));
  if (difference && difference->doubtful) {
    NATGRAD_ASSIGN_OR_RETURN(difference, CompareNoisy(trial, {trial}));
  }
  return !difference;
}

absl::StatusOr<v1::Result> Comparison::Repeat(v1::Trial trial, int draw) const {
  // A simulator that uses the seed repeats a trial exactly, but an import's seed is not known.
  if (trial.imported()) trial.set_seed(draw);
  NATGRAD_ASSIGN_OR_RETURN(Evaluation evaluation,
                           Evaluator(simulator_, options_).Evaluate(trial, {stop_, stop_}));
  if (!evaluation.result.has_interruption()) return std::move(evaluation.result);
  return absl::CancelledError(absl::StrCat(
      "trial ", trial.id(), " could not be evaluated again: ", evaluation.result.interruption()));
}

// Compares a trial as if the simulator were deterministic. `peers` give each number's usual size. A
// difference is doubtful if further draws do not show the same one.
Comparison::Finding Comparison::CompareExact(const v1::Trial& trial, const Trials& peers) const {
  const v1::Spec& spec = simulator_.spec;
  const Numbers stored = SearchedNumbers(simulator_, trial);
  std::vector<Numbers> of_peers;
  of_peers.reserve(peers.size());
  for (const v1::Trial& peer : peers) of_peers.push_back(SearchedNumbers(simulator_, peer));
  const auto agree = [&](const std::string& name, double one, double other) {
    return std::abs(one - other) <=
           kRelativeRounding * std::abs(one) + kCancellation * UsualSize(of_peers, name);
  };

  NATGRAD_ASSIGN_OR_RETURN(const v1::Result first, Repeat(trial, 0));
  Numbers changed = first.has_failure() ? Numbers() : SearchedNumbers(simulator_, first);
  std::erase_if(changed, [&](const auto& number) {
    return !stored.contains(number.first) ||
           agree(number.first, stored.at(number.first), number.second);
  });
  if (!first.has_failure() && changed.empty()) return std::nullopt;

  for (int draw = 1; draw < kAgreeingDraws; ++draw) {
    NATGRAD_ASSIGN_OR_RETURN(const v1::Result next, Repeat(trial, draw));
    const Numbers fresh = SearchedNumbers(simulator_, next);
    std::erase_if(changed, [&](const auto& number) {
      return !fresh.contains(number.first) ||
             !agree(number.first, number.second, fresh.at(number.first));
    });
    if (first.has_failure() ? !next.has_failure() : changed.empty()) {
      return Difference{.doubtful = true};
    }
  }
  if (first.has_failure()) return Difference{.text = FailureText(spec, trial, first.failure())};
  const auto& [name, now] = *changed.begin();
  return Difference{.text =
                        DifferenceText(trial, name, stored.at(name), "it is " + NumberText(now))};
}

// Compares a trial with the spread of several draws. A difference is doubtful unless all draws are
// equal.
Comparison::Finding Comparison::CompareNoisy(const v1::Trial& trial,
                                             const Trials& stored_trials) const {
  const v1::Spec& spec = simulator_.spec;
  const std::string objective = QuotedMetric(spec.objectives(0).metric());
  Numbers in_doubt = SearchedNumbers(simulator_, trial, /*noisy=*/true);
  std::map<std::string, std::vector<double>> draws;
  std::string failure;
  for (int draw = 0; draw < kMaxDraws; ++draw) {
    NATGRAD_ASSIGN_OR_RETURN(const v1::Result result, Repeat(trial, draw));
    if (result.has_failure()) {
      failure = result.failure();
      continue;
    }
    for (const auto& [name, number] : SearchedNumbers(simulator_, result, /*noisy=*/true)) {
      draws[name].push_back(number);
      const bool usual = name == objective && stored_trials.size() > 1;
      const double last_limit = usual ? kUsualDeviations : kWideDeviations;
      const double deviations = last_limit * (draw + 1) / kMaxDraws;
      if (in_doubt.contains(name) && FitsDraws(in_doubt[name], draws[name], deviations)) {
        in_doubt.erase(name);
      }
    }
    if (in_doubt.empty()) return std::nullopt;
  }
  if (draws.empty()) return Difference{.text = FailureText(spec, trial, failure), .doubtful = true};
  std::optional<Difference> difference;
  for (const auto& [name, stored] : in_doubt) {
    if (!draws.contains(name)) continue;
    const auto [least, most] = std::ranges::minmax(draws[name]);
    if (least == most && IsUsualOutcome(simulator_, stored_trials, name, least)) continue;
    const std::string range = absl::StrCat(draws[name].size(), " draws lie between ",
                                           NumberText(least), " and ", NumberText(most));
    difference = Difference{.text = DifferenceText(trial, name, stored, range),
                            .doubtful = least != most || !failure.empty()};
    if (!difference->doubtful) break;
  }
  return difference;
}

}  // namespace natgrad::worker

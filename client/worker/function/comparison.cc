#include "client/worker/function/comparison.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "client/cpp/trial.h"

namespace natgrad::worker {
namespace {

constexpr int kMaxScannedTrials = 1000;

// Rounding is no change: relative to the number itself and, since a number near zero may be the
// difference of larger ones, relative to its usual size.
constexpr double kRelativeRounding = 1e-9;
constexpr double kCancellation = 1e-12;

// A noisy number is drawn until the stored one lies within so many standard deviations of the
// draws' mean. The limit grows with the draws, so that a few cannot excuse a real change. By
// Student's t with 7 degrees of freedom, Gaussian noise alone exceeds the last limit of 4 once in
// 200 times, and 8 once in 10,000. The limit for constraints is wider because they may be many.
constexpr int kMaxDraws = 8;
constexpr double kObjectiveDeviations = 4;
constexpr double kConstraintDeviations = 8;

using Numbers = std::map<std::string, double>;

std::string QuotedMetric(const std::string& metric) { return absl::StrCat("\"", metric, "\""); }

// What the search uses of a trial or a result. Other metrics, such as a run time, may well differ.
template <typename Told>
Numbers SearchedNumbers(const v1::Spec& spec, const Told& told) {
  Numbers numbers;
  const auto add = [&](const std::string& metric) {
    if (told.metrics().contains(metric)) numbers[QuotedMetric(metric)] = told.metrics().at(metric);
  };
  add(spec.objectives(0).metric());
  for (const v1::Constraint& constraint : spec.constraints()) add(constraint.metric());
  numbers["the number of constraints"] = told.constraints_size();
  for (int i = 0; i < told.constraints_size(); ++i) {
    numbers[absl::StrCat("constraints[", i, "]")] = told.constraints(i);
  }
  if (spec.noisy()) return numbers;
  for (const auto& [name, value] : told.gradient()) {
    const auto elements = value.has_real() ? std::vector{value.real()} : client::Elements(value);
    for (size_t i = 0; i < elements.size(); ++i) {
      numbers[absl::StrCat("gradient.", name, "[", i, "]")] = elements[i];
    }
  }
  return numbers;
}

// The lower median, so that one huge penalty does not count.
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

// Whether `stored` could be one more of the draws.
bool FitsDraws(double stored, const std::vector<double>& draws, double deviations) {
  const auto count = static_cast<double>(draws.size());
  const double mean = MeanOf(draws);
  double squares = 0;
  for (const double draw : draws) squares += (draw - mean) * (draw - mean);
  const double deviation = count > 1 ? std::sqrt(squares / (count - 1) * (1 + 1 / count)) : 0;
  return std::abs(stored - mean) <= deviations * deviation + kRelativeRounding * std::abs(stored);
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

}  // namespace

absl::StatusOr<std::vector<v1::Trial>> ChooseTrialsToRepeat(const client::Session& session,
                                                            const v1::Session& state) {
  // The best trial alone hides a new factor on a value of 0, or a new penalty far from it. In a
  // noisy session the best and the worst were lucky and unlucky, so the choice ignores the values.
  const bool noisy = state.spec().noisy();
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
      if ((trial.imported() && !takes_imported) || std::ranges::any_of(chosen, alike)) return false;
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
      const absl::Status status = session.ForEachTrial(visit, "state = completed", order);
      if (!status.ok() && !absl::IsAborted(status)) return status;
    }
    if (!chosen.empty()) break;
  }
  return chosen;
}

Comparison::Comparison(Simulator simulator, EvaluatorOptions options, const Event& stop)
    : simulator_(std::move(simulator)), options_(std::move(options)), stop_(stop) {
  simulator_.keep = Keep::kNone;
}

absl::StatusOr<std::optional<std::string>> Comparison::FindDifference(
    const std::vector<v1::Trial>& trials, bool in_parallel) const {
  const auto compare = [&](const v1::Trial& trial) {
    return simulator_.spec.noisy() ? CompareNoisy(trial) : CompareExact(trial, trials);
  };
  std::vector<std::future<absl::StatusOr<std::optional<std::string>>>> differences;
  differences.reserve(trials.size());
  for (const v1::Trial& trial : trials) {
    differences.push_back(
        std::async(in_parallel ? std::launch::async : std::launch::deferred, compare, trial));
  }
  for (auto& pending : differences) {
    auto difference = pending.get();
    if (!difference.ok() || difference->has_value()) return difference;
  }
  return std::nullopt;
}

absl::StatusOr<bool> Comparison::GivesAgain(v1::Trial trial, const v1::Result& result) const {
  *trial.mutable_metrics() = result.metrics();
  *trial.mutable_constraints() = result.constraints();
  *trial.mutable_gradient() = result.gradient();
  NATGRAD_ASSIGN_OR_RETURN(const auto difference, CompareExact(trial, {trial}));
  return !difference && !result.has_failure();
}

absl::StatusOr<v1::Result> Comparison::Repeat(const v1::Trial& trial) const {
  NATGRAD_ASSIGN_OR_RETURN(Evaluation evaluation,
                           Evaluator(simulator_, options_).Evaluate(trial, {stop_, stop_}));
  if (!evaluation.result.has_interruption()) return std::move(evaluation.result);
  return absl::CancelledError(absl::StrCat(
      "trial ", trial.id(), " could not be evaluated again: ", evaluation.result.interruption()));
}

absl::StatusOr<std::optional<std::string>> Comparison::CompareExact(
    const v1::Trial& trial, const std::vector<v1::Trial>& peers) const {
  const v1::Spec& spec = simulator_.spec;
  NATGRAD_ASSIGN_OR_RETURN(const v1::Result result, Repeat(trial));
  if (result.has_failure()) return FailureText(spec, trial, result.failure());
  std::vector<Numbers> of_peers;
  of_peers.reserve(peers.size());
  for (const v1::Trial& peer : peers) of_peers.push_back(SearchedNumbers(spec, peer));
  const Numbers fresh = SearchedNumbers(spec, result);
  for (const auto& [name, stored] : SearchedNumbers(spec, trial)) {
    if (!fresh.contains(name)) continue;
    const double rounding =
        kRelativeRounding * std::abs(stored) + kCancellation * UsualSize(of_peers, name);
    if (std::abs(fresh.at(name) - stored) <= rounding) continue;
    return DifferenceText(trial, name, stored, "it is " + NumberText(fresh.at(name)));
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<std::string>> Comparison::CompareNoisy(v1::Trial trial) const {
  const v1::Spec& spec = simulator_.spec;
  const std::string objective = QuotedMetric(spec.objectives(0).metric());
  Numbers in_doubt = SearchedNumbers(spec, trial);
  std::map<std::string, std::vector<double>> draws;
  std::string failure;
  for (int draw = 0; draw < kMaxDraws; ++draw) {
    // A simulator that uses the seed repeats a trial exactly, but an import's seed is not known.
    if (trial.imported()) trial.set_seed(draw);
    NATGRAD_ASSIGN_OR_RETURN(const v1::Result result, Repeat(trial));
    if (result.has_failure()) {
      failure = result.failure();
      continue;
    }
    for (const auto& [name, number] : SearchedNumbers(spec, result)) {
      draws[name].push_back(number);
      const double last_limit = name == objective ? kObjectiveDeviations : kConstraintDeviations;
      const double deviations = last_limit * (draw + 1) / kMaxDraws;
      if (in_doubt.contains(name) && FitsDraws(in_doubt[name], draws[name], deviations)) {
        in_doubt.erase(name);
      }
    }
    if (in_doubt.empty()) return std::nullopt;
  }
  for (const auto& [name, stored] : in_doubt) {
    if (!draws.contains(name)) continue;
    const auto [least, most] = std::ranges::minmax(draws[name]);
    return DifferenceText(trial, name, stored,
                          absl::StrCat(draws[name].size(), " draws lie between ", NumberText(least),
                                       " and ", NumberText(most)));
  }
  return FailureText(spec, trial, failure);
}

}  // namespace natgrad::worker

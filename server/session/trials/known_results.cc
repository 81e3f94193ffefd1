#include "server/session/trials/known_results.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/status_macros.h"
#include "core/space/formulas/derived_values.h"
#include "core/support/stable_hash.h"
#include "server/records/withdrawn_design.h"
#include "server/spec/results/origin.h"
#include "server/spec/results/retraction.h"
#include "server/spec/results/rounding.h"

namespace natgrad::server {
namespace {

// Bounds the work for one imported result where a converged search has left many close points. The
// count was not tuned.
constexpr int kMostNeighbours = 10'000;

// Returns a weight from 1 to 2 that differs between variables, so that two points seldom have the
// same sum.
double WeightOfVariable(size_t index) { return 1 + std::ldexp(MixBits(index + 1) >> 11U, -53); }

// A rising function whose change is the number's relative change. Adding 750 keeps the sign right,
// since no positive double has a logarithm below -750.
double SignedLogarithm(double number) {
  return number == 0 ? 0 : std::copysign(std::log(std::abs(number)) + 750, number);
}

// Returns how far the point's weighted sum may lie from that of a point within the allowances.
double ReachOfKey(const Point& point, const std::vector<double>& allowances) {
  double reach = 0;
  for (size_t i = 0; i < point.size(); ++i) {
    if (allowances[i] == 0) continue;
    const double own = SignedLogarithm(point[i]);
    reach += WeightOfVariable(i) * std::max(SignedLogarithm(point[i] + allowances[i]) - own,
                                            own - SignedLogarithm(point[i] - allowances[i]));
  }
  // Each term is below 2 * (750 + 710). The second part allows for rounding in the sum.
  const double largest_sum = 3'000.0 * point.size();
  return reach + std::sqrt(point.size()) * largest_sum * std::numeric_limits<double>::epsilon();
}

// Returns how far each number may lie from the one that it was copied from. Besides lost digits,
// admitting a point may have moved it, as when a rounded unit vector is scaled back to length 1.
std::vector<double> AllowancesOf(const Point& told, const Point& admitted, const Space& space) {
  std::vector<double> allowances(admitted.size());
  for (size_t i = 0; i < admitted.size(); ++i) {
    if (space.variable(i).discrete()) continue;
    allowances[i] = RoundingAllowance(told[i]) + std::abs(told[i] - admitted[i]);
  }
  return allowances;
}

// A result that was stopped early is no copy of a full one, even if their numbers are equal.
bool EndedAlike(const v1::Trial& entry, const v1::Trial& stored) {
  return entry.state() == StateOfResult(stored) && entry.stopped_early() == stored.stopped_early();
}

// A copy may lack some of the metrics, the gradient and the residuals. Its derived values were
// computed anew from numbers that may have lost digits, so they are not compared.
bool HasSameResult(const v1::Trial& copy, const v1::Trial& stored, const DerivedValues& derived) {
  if (!EndedAlike(copy, stored)) return false;
  if (!copy.gradient().empty() && stored.gradient().empty()) return false;
  if (copy.residual_count() > stored.residual_count()) return false;
  if (copy.has_value() &&
      !std::ranges::equal(copy.constraints(), stored.constraints(), MayBeCopyOf)) {
    return false;
  }
  return std::all_of(copy.metrics().begin(), copy.metrics().end(), [&](const auto& metric) {
    if (derived.Find(metric.first) != nullptr) return true;
    const auto found = stored.metrics().find(metric.first);
    return MayBeCopyOf(metric.second, found == stored.metrics().end() ? NAN : found->second);
  });
}

// Whether the entry has every metric of the stored result, and the same constraints.
bool RepeatsAllOf(const v1::Trial& entry, const v1::Trial& stored, const DerivedValues& derived) {
  if (!EndedAlike(entry, stored)) return false;
  if (entry.has_value() &&
      !std::ranges::equal(entry.constraints(), stored.constraints(), MayBeCopyOf)) {
    return false;
  }
  return std::all_of(stored.metrics().begin(), stored.metrics().end(), [&](const auto& metric) {
    if (derived.Find(metric.first) != nullptr) return true;
    const auto found = entry.metrics().find(metric.first);
    return MayBeCopyOf(found == entry.metrics().end() ? NAN : found->second, metric.second);
  });
}

// The closer comparison that is due where one side is retracted, since the other may be its
// correction. Gradients and residuals count only if both sides have them, as a table drops them.
absl::StatusOr<bool> IsUncorrected(const v1::Trial& entry, int64_t stored_id,
                                   const History& history, const SpaceCodec& codec) {
  NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, history.ReadTrial(stored_id));
  NATGRAD_ASSIGN_OR_RETURN(const v1::Trial stored, history.WithResiduals(record.trial()));
  const auto agree = [](const auto& copy, const auto& original) {
    return copy.empty() || original.empty() || std::ranges::equal(copy, original, MayBeCopyOf);
  };
  const auto gradient_of = [&codec](const v1::Trial& trial) {
    return codec.DecodeGradient(trial.gradient()).value_or(std::vector<double>());
  };
  return RepeatsAllOf(entry, stored, codec.space().derived()) &&
         agree(entry.residuals(), stored.residuals()) &&
         agree(gradient_of(entry), gradient_of(stored));
}

// Two designs that a person typed, such as 1.004e-11 and 1e-11, are two points however close.
bool IsCopyOfPoint(const Point& point, const std::vector<double>& allowances, const Point& stored) {
  bool lost_digits = false;
  for (size_t i = 0; i < point.size(); ++i) {
    if (std::abs(point[i] - stored[i]) > allowances[i]) return false;
    lost_digits = lost_digits || (point[i] != stored[i] && LooksComputed(stored[i]));
  }
  return lost_digits || point == stored;
}

}  // namespace

uint64_t IdentityOfResult(const Point& point, const v1::Trial& trial, bool noisy) {
  uint64_t metrics = 0;  // A sum of hashes, since a map has no order.
  for (const auto& [name, number] : trial.metrics()) {
    metrics += CombineHash(StableHash(name), StableHash(std::span(&number, 1)));
  }
  uint64_t hash = CombineHash(StableHash(point), metrics);
  hash = CombineHash(hash,
                     StableHash(std::span(trial.constraints().data(), trial.constraints().size())));
  hash = CombineHash(CombineHash(hash, trial.state()), trial.gradient().size());
  hash = CombineHash(CombineHash(hash, trial.residual_count()), trial.stopped_early() ? 1 : 0);
  return CombineHash(hash, noisy ? StableHash(OriginOfCopy(trial)) : 0);
}

KnownResults::Key KnownResults::KeyOf(const Point& point, const v1::Trial& trial) const {
  double sum = 0;
  for (size_t i = 0; i < point.size(); ++i) sum += WeightOfVariable(i) * SignedLogarithm(point[i]);
  const uint64_t origin = noisy_ ? StableHash(OriginOfCopy(trial)) : 0;
  return {origin, sum, value_is_derived_ ? 0 : trial.value(),
          IdentityOfResult(point, trial, noisy_)};
}

absl::Status KnownResults::Refresh(const History& history, const SpaceCodec& codec,
                                   const Goal& goal, bool noisy) {
  noisy_ = noisy;
  value_is_derived_ = goal.is_derived();
  matches_.clear();
  for (const int64_t id : std::exchange(without_result_, {})) {
    NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, history.ReadTrial(id));
    NATGRAD_RETURN_IF_ERROR(Index(record.trial(), codec, goal));
  }
  return history.VisitTrials(last_read_id_, [&](const v1::Trial& trial) {
    last_read_id_ = trial.id();
    const bool is_ignored =
        trial.id() <= last_ignored_id_ && !std::ranges::binary_search(exceptions_, trial.id());
    return is_ignored ? absl::OkStatus() : Index(trial, codec, goal);
  });
}

absl::Status KnownResults::Index(const v1::Trial& trial, const SpaceCodec& codec,
                                 const Goal& goal) {
  if (IsWithdrawnDesign(trial)) return absl::OkStatus();
  if (trial.state() == v1::TRIAL_STATE_RETRACTED) {
    return Index(BeforeRetraction(goal, trial), codec, goal);
  }
  if (trial.state() == v1::TRIAL_STATE_COMPLETED || trial.state() == v1::TRIAL_STATE_FAILED) {
    NATGRAD_ASSIGN_OR_RETURN(const Point point, codec.Decode(trial.params()));
    stored_[KeyOf(point, trial)].push_back(trial.id());
  } else {
    without_result_.push_back(trial.id());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<KnownResults::Holder>> KnownResults::FindOrAdd(const Entry& entry,
                                                                            const History& history,
                                                                            const SpaceCodec& codec,
                                                                            bool has_retracted) {
  const auto [place, is_new] = matches_.try_emplace(std::get<3>(KeyOf(entry.point, entry.trial)));
  Matches& matches = place->second;
  std::vector<Holder>& holders = matches.holders;
  if (is_new) {
    NATGRAD_ASSIGN_OR_RETURN(
        const Candidates candidates,
        FindStored(entry.imported.params(), entry.point, entry.trial, history, codec));
    NATGRAD_ASSIGN_OR_RETURN(holders, ToHolders(candidates, history, has_retracted));
  }
  const bool is_retraction = !entry.imported.retraction().empty();
  ++matches.entries;
  // A point may be evaluated again after a retraction and give the same result, which then counts.
  int64_t occurrence = entry.occurrence;
  if (occurrence == 0) occurrence = noisy_ ? matches.entries : 1 + matches.retracted_entries;
  if (is_retraction) ++matches.retracted_entries;

  if (occurrence <= std::ssize(holders)) {
    NATGRAD_ASSIGN_OR_RETURN(const std::optional<Holder> holder,
                             Choose(entry, holders[occurrence - 1], holders, history, codec));
    if (holder) return holder;
  }
  const auto first_live = std::ranges::partition_point(holders, &Holder::retracted);
  holders.insert(is_retraction ? first_live : holders.end(), {entry.trial.id(), is_retraction});
  return std::nullopt;
}

absl::StatusOr<std::optional<KnownResults::Holder>> KnownResults::Choose(
    const Entry& entry, Holder named, std::vector<Holder>& holders, const History& history,
    const SpaceCodec& codec) {
  const bool is_retraction = !entry.imported.retraction().empty();
  const auto first_live = std::ranges::partition_point(holders, &Holder::retracted);
  const bool has_live = first_live != holders.end();
  if (!is_retraction && has_live) return named.retracted ? *first_live : named;
  if (is_retraction && !has_live) return named;
  // The entry may retract a result that counts, or be passed over for a retracted one. If its
  // occurrence names a live trial, earlier entries have taken all the retracted ones.
  for (auto holder = named.retracted ? holders.begin() : first_live; holder != holders.end();
       ++holder) {
    if (holder->id < 0) continue;
    NATGRAD_ASSIGN_OR_RETURN(const bool same,
                             IsUncorrected(entry.trial, holder->id, history, codec));
    if (!same) continue;
    const Holder found = *holder;
    if (!found.retracted) {
      holder->retracted = true;
      std::iter_swap(holder, first_live);
    }
    return found;
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<KnownResults::Holder>> KnownResults::ToHolders(
    const Candidates& candidates, const History& history, bool has_retracted) {
  const auto is_retracted = [&](int64_t id) -> absl::StatusOr<bool> {
    if (!has_retracted) return false;
    NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, history.ReadTrial(id));
    return record.trial().state() == v1::TRIAL_STATE_RETRACTED;
  };
  std::vector<Holder> holders;
  for (const int64_t id : candidates.copied) {
    NATGRAD_ASSIGN_OR_RETURN(const bool retracted, is_retracted(id));
    holders.push_back({id, retracted});
  }
  // More numbers make a new result, but they do not mend a wrong one.
  for (const int64_t id : candidates.extended) {
    NATGRAD_ASSIGN_OR_RETURN(const bool retracted, is_retracted(id));
    if (retracted) holders.push_back({id, retracted});
  }
  std::ranges::stable_partition(holders, &Holder::retracted);
  return holders;
}

absl::StatusOr<KnownResults::Candidates> KnownResults::FindStored(const Params& told,
                                                                  const Point& point,
                                                                  const v1::Trial& trial,
                                                                  const History& history,
                                                                  const SpaceCodec& codec) const {
  const Key key = KeyOf(point, trial);
  Candidates found;
  if (const auto identical = stored_.find(key); identical != stored_.end()) {
    found.copied.assign(identical->second.begin(), identical->second.end());
  }

  NATGRAD_ASSIGN_OR_RETURN(const Point told_point, codec.Decode(told));
  const std::vector<double> allowances = AllowancesOf(told_point, point, codec.space());
  const double reach = ReachOfKey(point, allowances);
  const uint64_t own_origin = std::get<0>(key);
  const double own_sum = std::get<1>(key);
  const double own_value = std::get<2>(key);
  const double least_value = own_value - RoundingAllowance(own_value);
  const double greatest_value = own_value + RoundingAllowance(own_value);
  auto next = stored_.lower_bound({own_origin, own_sum - reach, least_value, 0});
  for (int seen = 0; seen < kMostNeighbours && next != stored_.end(); ++seen) {
    const auto [origin, sum, value, hash] = next->first;
    if (origin != own_origin || sum > own_sum + reach) break;
    if (value < least_value) {
      next = stored_.lower_bound({origin, sum, least_value, 0});
    } else if (value > greatest_value) {
      next = stored_.lower_bound({origin, sum, INFINITY, 0});
    } else if (const auto& [other_key, ids] = *next++; other_key != key) {
      NATGRAD_ASSIGN_OR_RETURN(const storage::TrialRecord record, history.ReadTrial(ids.front()));
      NATGRAD_ASSIGN_OR_RETURN(const Point stored, codec.Decode(record.trial().params()));
      if (!IsCopyOfPoint(point, allowances, stored)) continue;
      if (HasSameResult(trial, record.trial(), codec.space().derived())) {
        found.copied.insert(found.copied.end(), ids.begin(), ids.end());
      } else if (RepeatsAllOf(trial, record.trial(), codec.space().derived())) {
        found.extended.insert(found.extended.end(), ids.begin(), ids.end());
      }
    }
  }
  return found;
}

}  // namespace natgrad::server

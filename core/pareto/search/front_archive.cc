#include "core/pareto/search/front_archive.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/pareto/hypervolume.h"

namespace natgrad::como {
namespace {

// These limit the time for each result, and the memory to 16 MB unless kLeastMembers need more.
constexpr int kMaxMembers = 1500;
constexpr int kMaxRecent = 600;
constexpr int kLeastMembers = 16;
constexpr int kMaxMemberNumbers = 1'000'000;
// A stale margin or room is renewed when its member is chosen, for at most so many in a row.
constexpr int kMaxRenewals = 4;
// The gain of an entry is computed against at most so many members.
constexpr int kMaxRivals = 6;
constexpr int kMaxNeighbours = 32;
// The scale is renewed when one in so many members is new.
constexpr int kMembersPerRescaling = 16;

// The reference point lies a tenth of the front's extent behind it, as is customary.
constexpr double kReference = 1.1;
// A member does not stretch the scale if another gains this many times more in one objective than
// it loses in any. Such members arise where an objective is flat. The value is not tuned.
constexpr double kSteepestTrade = 1e4;
constexpr int kMaxSteepMembers = 32;

// These are heuristics, most of which were tuned on instance 1 of bbob-biobj at d = 5.
//
// Each try lowers the logarithm of a member's room by this, so a gap that cannot be filled fades.
constexpr double kFadePerTry = 0.1;
// An entry inherits the tries of its nearest member, unless its lead is this share of that
// member's room.
constexpr double kFreshLead = 0.1;
constexpr double kRandomParentShare = 0.1;

// The positions of the `count` least keys, least first. Ties go by position.
std::vector<int> LeastOf(const Eigen::ArrayXd& keys, int count) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  count = std::min<int>(count, keys.size());
  std::partial_sort(order.begin(), order.begin() + count, order.end(), [&](int left, int right) {
    return std::pair(keys[left], left) < std::pair(keys[right], right);
  });
  order.resize(count);
  return order;
}

}  // namespace

FrontArchive::FrontArchive(Values thresholds)
    : thresholds_(std::move(thresholds)),
      scale_{Values(objectives(), 0), Values(objectives(), 1)},
      columns_(objectives()) {}

double FrontArchive::Add(const Point& point, const Outcome& outcome) {
  if (outcome.failed) return 0;
  const int numbers = point.size() + outcome.constraints.size();
  const int room = std::max(kMaxMemberNumbers / numbers, kLeastMembers);
  recent_.push_back({point, outcome.ValueAndConstraints()});
  if (std::ssize(recent_) > std::min<int>(room, kMaxRecent)) recent_.pop_front();
  if (!outcome.feasible()) return 0;
  const double gain = AddMember(point, outcome);
  if (size() > std::min<int>(room, kMaxMembers)) RemoveMostCrowded();
  return gain;
}

double FrontArchive::AddMember(const Point& point, const Outcome& outcome) {
  Member entry{point, outcome.ValueAndConstraints(), /*margin=*/1};
  Values place(objectives());
  for (int k = 0; k < objectives(); ++k) {
    if (members_.empty()) {
      scale_.origins[k] = ObjectiveOf(outcome, k);
      if (std::abs(scale_.origins[k]) > 0) scale_.half_units[k] = std::abs(scale_.origins[k]);
    }
    place[k] = scale_.Scaled(k, outcome);
  }

  double gain = 0;
  if (!members_.empty()) {
    const Differences differences = DifferencesFrom(place);
    int rival = 0;
    entry.margin = differences.worse.minCoeff(&rival);
    if (entry.margin <= 0) {
      // The newer of two equal results stays, which lets the search drift across a plateau.
      if (outcome.HasSameNumbers(members_[rival].outcome)) members_[rival].point = point;
      return 0;
    }
    gain = Gain(place, differences);
    entry.log_room = WidestGap(place, differences).log_size;
    differences.worse.max(differences.better).minCoeff(&rival);
    if (entry.margin < kFreshLead * std::exp(members_[rival].log_room)) {
      entry.tries = members_[rival].tries;
    }
    for (int i = size() - 1; i >= 0; --i) {
      members_[i].margin = std::min(members_[i].margin, differences.better[i]);
      if (differences.better[i] <= 0) Remove(i);
    }
  }
  members_.push_back(std::move(entry));
  for (int k = 0; k < objectives(); ++k) columns_[k].push_back(place[k]);

  const bool focuses = !focused_ && has_thresholds() && IsWithinThresholds(outcome);
  focused_ = focused_ || focuses;
  if (focuses || ++entries_since_rescaling_ * kMembersPerRescaling >= size()) Rescale();
  return gain;
}

bool FrontArchive::has_thresholds() const {
  return std::ranges::any_of(thresholds_, [](double threshold) { return threshold < kInfinity; });
}

Values FrontArchive::RandomPlace(Random& random) const {
  Values place = ScaledValues(RandomMember(random));
  const int other = RandomMember(random);
  const double share = random.Uniform();
  for (int k = 0; k < objectives(); ++k) place[k] += share * (scaled(other, k) - place[k]);
  return place;
}

Parents FrontArchive::ChooseParents(Random& random) {
  const bool at_random = random.Uniform() < kRandomParentShare;
  for (int renewals = 1;; ++renewals) {
    const int first = at_random ? RandomMember(random) : MostPromisingMember();
    const Values place = ScaledValues(first);
    const Differences differences = DifferencesFrom(place);
    const Gap gap = WidestGap(place, differences);
    const double shrinkage = std::exchange(members_[first].log_room, gap.log_size) - gap.log_size;
    if (!at_random && shrinkage > kFadePerTry && renewals < kMaxRenewals) continue;
    ++members_[first].tries;
    Parents parents{first, gap.neighbour,
                    LeastOf(differences.worse.max(differences.better), kMaxNeighbours + 1)};
    std::erase(parents.nearest, first);
    return parents;
  }
}

std::vector<int> FrontArchive::SparseNeighbours(int member, int count, Random& random) const {
  // Each stride leaves at least two members, and so one besides `member`.
  const int stride = std::pow(std::max(1.0 * size() / std::max(count, 2), 1.0), random.Uniform());
  std::vector<std::pair<double, int>> others;
  for (int i = random.Below(stride); i < size(); i += stride) {
    double distance = 0;
    for (int k = 0; k < objectives(); ++k) {
      distance = std::max(distance, std::abs(scaled(i, k) - scaled(member, k)));
    }
    if (i != member) others.emplace_back(distance, i);
  }
  std::vector<int> neighbours(std::min<int>(count, others.size()));
  std::partial_sort(others.begin(), others.begin() + std::ssize(neighbours), others.end());
  for (size_t i = 0; i < neighbours.size(); ++i) neighbours[i] = others[i].second;
  return neighbours;
}

double FrontArchive::Lead(const Values& place) const {
  return DifferencesFrom(place).worse.minCoeff();
}

void FrontArchive::Transfer(Archive& archive) {
  archive(members_, recent_, scale_, focused_, entries_since_rescaling_);
  if (!archive.restoring()) return;
  const auto is_whole = [&](const Member& member) {
    return std::ssize(member.outcome.other_values) + 1 == objectives();
  };
  if (scale_.size() != objectives() || std::ssize(scale_.half_units) != objectives() ||
      !std::ranges::all_of(members_, is_whole)) {
    return archive.Reject();
  }
  FillColumns();
}

Values FrontArchive::ScaledValues(int member) const {
  Values values(objectives());
  for (int k = 0; k < objectives(); ++k) values[k] = scaled(member, k);
  return values;
}

FrontArchive::Differences FrontArchive::DifferencesFrom(const Values& place) const {
  const auto column = [&](int k) { return Eigen::ArrayXd::Map(columns_[k].data(), size()); };
  Differences differences{column(0) - place[0], place[0] - column(0)};
  for (int k = 1; k < objectives(); ++k) {
    differences.worse = differences.worse.max(column(k) - place[k]);
    differences.better = differences.better.max(place[k] - column(k));
  }
  return differences;
}

// In each objective, a gap reaches to the nearest member that is better in it. Its size is the
// geometric mean of what that member gains and loses: with two objectives, the root of its area.
FrontArchive::Gap FrontArchive::WidestGap(const Values& place,
                                          const Differences& differences) const {
  const Eigen::ArrayXd distances = differences.worse.max(differences.better);
  int neighbour = 0;
  double widest = -1;
  for (int k = 0; k < objectives(); ++k) {
    int nearest = 0;
    double least = kInfinity;
    for (int i = 0; i < size(); ++i) {
      if (distances[i] >= least || columns_[k][i] >= place[k]) continue;
      least = distances[i];
      nearest = i;
    }
    const double area = differences.worse[nearest] * differences.better[nearest];
    if (least == kInfinity || area <= widest) continue;
    widest = area;
    neighbour = nearest;
  }
  return {neighbour, widest < 0 ? 0 : std::log(std::clamp(widest, DBL_MIN, 1.0)) / 2};
}

// What a place adds lies in a box, which ends in each objective at the first member that covers the
// place in all others. Of the members that reach into the box, only the nearest are taken off.
double FrontArchive::Gain(const Values& place, const Differences& differences) const {
  Values corner(objectives());
  for (int k = 0; k < objectives(); ++k) {
    corner[k] = focused_ ? std::min(kReference, scaled_threshold(k)) : kReference;
  }
  for (int i = 0; i < size(); ++i) {
    int worse_count = 0;
    int worse_in = 0;
    for (int k = 0; k < objectives(); ++k) {
      if (scaled(i, k) <= place[k]) continue;
      ++worse_count;
      worse_in = k;
    }
    if (worse_count == 1) corner[worse_in] = std::min(corner[worse_in], scaled(i, worse_in));
  }
  std::vector<std::pair<double, int>> inside;
  for (int i = 0; i < size(); ++i) {
    int k = 0;
    while (k < objectives() && scaled(i, k) < corner[k]) ++k;
    if (k == objectives()) inside.emplace_back(differences.worse[i], i);
  }
  const int count = std::min<int>(inside.size(), kMaxRivals);
  std::partial_sort(inside.begin(), inside.begin() + count, inside.end());
  std::vector<Values> rivals(count);
  for (int i = 0; i < count; ++i) rivals[i] = ScaledValues(inside[i].second);
  return std::clamp(HypervolumeGain(rivals, place, corner), 0.0, 1.0);
}

bool FrontArchive::IsWithinThresholds(const Outcome& outcome) const {
  for (int k = 0; k < objectives(); ++k) {
    if (ObjectiveOf(outcome, k) > thresholds_[k]) return false;
  }
  return true;
}

bool FrontArchive::IsOfInterest(int member) const {
  return !focused_ || IsWithinThresholds(outcome(member));
}

int FrontArchive::RandomMember(Random& random) const {
  if (!focused_) return random.Below(size());
  std::vector<int> candidates;
  for (int i = 0; i < size(); ++i) {
    if (IsOfInterest(i)) candidates.push_back(i);
  }
  // Rounding on the scale can let a result beyond the thresholds displace the last one within.
  return candidates.empty() ? 0 : candidates[random.Below(candidates.size())];
}

int FrontArchive::MostPromisingMember() const {
  int best = 0;
  double greatest = -kInfinity;
  for (int i = 0; i < size(); ++i) {
    const double promise = members_[i].log_room - kFadePerTry * members_[i].tries;
    if (promise <= greatest || !IsOfInterest(i)) continue;
    greatest = promise;
    best = i;
  }
  return best;
}

void FrontArchive::Remove(int member) {
  std::swap(members_[member], members_.back());
  members_.pop_back();
  for (std::vector<double>& column : columns_) {
    column[member] = column.back();
    column.pop_back();
  }
}

// Removes a member that is of no interest, or else the one with the least margin. The best member
// of interest in each objective stays.
void FrontArchive::RemoveMostCrowded() {
  Eigen::ArrayXd margins(size());
  for (int i = 0; i < size(); ++i) {
    if (!IsOfInterest(i)) return Remove(i);
    margins[i] = members_[i].margin;
  }
  for (const std::vector<double>& column : columns_) {
    margins[std::ranges::min_element(column) - column.begin()] = kInfinity;
  }
  for (int renewals = 1;; ++renewals) {
    int crowded = 0;
    const double stale = margins.minCoeff(&crowded);
    Eigen::ArrayXd worse = DifferencesFrom(ScaledValues(crowded)).worse;
    worse[crowded] = kInfinity;
    margins[crowded] = members_[crowded].margin = worse.minCoeff();
    if (margins.minCoeff() < margins[crowded] && margins[crowded] > stale &&
        renewals < kMaxRenewals * kMaxRenewals) {
      continue;
    }
    return Remove(crowded);
  }
}

// The worst value of an objective among the members that do not pay too steeply for their gains.
double FrontArchive::WorstWorthwhile(int k) const {
  const auto column = Eigen::ArrayXd::Map(columns_[k].data(), size());
  Eigen::ArrayXd left = column;
  int worst = 0;
  left.maxCoeff(&worst);
  for (int steep = 0; steep < std::min(kMaxSteepMembers, size() - 2); ++steep) {
    const Eigen::ArrayXd losses = DifferencesFrom(ScaledValues(worst)).worse;
    if (!(column[worst] - column > kSteepestTrade * losses).any()) break;
    left[worst] = -kInfinity;
    left.maxCoeff(&worst);
  }
  return ObjectiveOf(outcome(worst), k);
}

// An objective in which all members agree keeps its unit.
void FrontArchive::Rescale() {
  entries_since_rescaling_ = 0;
  const auto reach = [&](int k, double worst) {
    if (focused_) worst = std::min(worst, thresholds_[k]);
    const double half_unit = worst / 2 - scale_.origins[k] / 2;
    if (half_unit > 0) scale_.half_units[k] = half_unit;
  };
  for (int k = 0; k < objectives(); ++k) {
    double best = kInfinity;
    double worst = -kInfinity;
    for (int i = 0; i < size(); ++i) {
      const double value = ObjectiveOf(outcome(i), k);
      if (value < best && IsOfInterest(i)) best = value;
      worst = std::max(worst, value);
    }
    if (best < kInfinity) scale_.origins[k] = best;
    reach(k, worst);
  }
  FillColumns();
  for (int k = 0; k < objectives(); ++k) reach(k, WorstWorthwhile(k));
  FillColumns();
}

void FrontArchive::FillColumns() {
  for (int k = 0; k < objectives(); ++k) {
    columns_[k].resize(size());
    for (int i = 0; i < size(); ++i) columns_[k][i] = scale_.Scaled(k, outcome(i));
  }
}

}  // namespace natgrad::como

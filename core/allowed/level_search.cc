#include "core/allowed/level_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/allowed/rule_tracker.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// These constants bound the work, and are not tuned. The limits on a search have a fixed part, and
// a part for each member or unit of RuleGroup::cost.
constexpr int kBaseSearchSteps = 100;
constexpr int kSearchStepsPerMember = 4;
constexpr int64_t kBaseSearchWork = 1'000'000;
constexpr int64_t kSearchWorkPerCost = 200;
// A step ends its look at the variables after so many helpful changes. Costs make more worthwhile.
constexpr int kEnoughChanges = 8;
constexpr int kEnoughCostedChanges = 48;
// Every level is tried of a variable that has at most this many.
constexpr int64_t kFewLevels = 12;

constexpr double kWeightGrowth = 1.5;
// Gains that differ by less than this share are equal.
constexpr double kSameGain = 1e-9;
// A continuous variable passes the root of an inequality by this share of its value and its step.
constexpr double kPastRoot = 1e-14;

using TrialValues = absl::InlinedVector<double, kFewLevels>;

// The next value of a grid from `value` in the direction of `step`, which is doubled until it gets
// there. At the end of the grid it is `value`.
double NextOnGrid(const RoundingGrid& grid, const Variable& variable, double value, double step) {
  for (; step != 0 && std::isfinite(value + step); step *= 2) {
    const double next = grid.Nearest(value + step);
    if (next != value || variable.Nearest(value + step) != value + step) return next;
  }
  return value;
}

class LevelSearch {
 public:
  LevelSearch(const RuleGroup& group, const LevelSearchOptions& options, Point& point,
              Random& random)
      : group_(group), options_(options), point_(point), random_(random), tracker_(group, point) {
    for (const RuleGroup::Part& part : group.parts) {
      weights_.push_back(options.discrete_parts_only && part.continuous ? 0 : 1);
    }
  }

  bool Run() {
    const int64_t max_steps = kBaseSearchSteps + kSearchStepsPerMember * std::ssize(group_.members);
    const int64_t max_work = kBaseSearchWork + kSearchWorkPerCost * group_.cost;
    for (int64_t step = 0; step < max_steps && tracker_.work() < max_work; ++step) {
      const std::optional<int> part = BrokenPart();
      if (!part) return true;
      if (!Step(*part)) return false;
    }
    return !BrokenPart();
  }

 private:
  struct Change {
    int member = -1;
    double value = 0;
    double gain = 0;
    double cost = 0;
  };

  std::optional<int> BrokenPart() {
    if (tracker_.broken_count() == 0) return std::nullopt;
    const int count = weights_.size();
    const int first = random_.Below(count);
    for (int i = 0; i < count; ++i) {
      const int part = (first + i) % count;
      if (weights_[part] > 0 && tracker_.violation(part) > 0) return part;
    }
    return std::nullopt;
  }

  // Changes a variable of a broken part. Returns false if none can be changed.
  bool Step(int index) {
    const RuleGroup::Part& part = group_.parts[index];
    if (!part.linear) part.comparison.excess.Differentiate({point_, &tracker_.inactive()}, slopes_);
    const std::vector<double>& slopes = part.linear ? part.linear->factors : slopes_;
    const int inputs = part.members.size();
    // A conditional part also ceases to be broken when it no longer applies.
    const int count = inputs + (part.conditional ? group_.deciders.size() : 0);
    if (count == 0) return false;

    Change best;
    Change any;
    int helpful = 0;
    int tried = 0;
    const int enough = options_.cost ? kEnoughCostedChanges : kEnoughChanges;
    const int stride = CoprimeStride(count);
    int input = random_.Below(count);
    for (int left = count; left > 0 && helpful < enough; --left) {
      input += input + stride < count ? stride : stride - count;
      const int member = input < inputs ? part.members[input] : group_.deciders[input - inputs];
      const double slope = input < std::ssize(slopes) ? slopes[input] : 0;
      if (!MayHelp(index, member, slope)) continue;
      for (const double value : ValuesToTry(index, member, slope)) {
        if (value == tracker_.value(member)) continue;
        Change change{member, value, Gain(member, value)};
        if (random_.Below(++tried) == 0) any = change;
        if (!(change.gain > 0)) continue;
        ++helpful;
        change.cost = Cost(member, value);
        if (best.member < 0 || IsBetter(change, best)) best = change;
      }
    }
    const bool stuck = best.member < 0;
    if (stuck && any.member < 0) return std::exchange(kicked_, -1) >= 0;
    if (stuck) weights_[index] *= kWeightGrowth;
    const Change& change = stuck ? any : best;
    tracker_.Set(change.member, change.value);
    kicked_ = stuck ? change.member : -1;
    return true;
  }

  // Steps of this length visit each of `count` places once.
  int CoprimeStride(int count) {
    int stride = 1 + random_.Below(count);
    while (std::gcd(stride, count) > 1) --stride;
    return stride;
  }

  bool MayHelp(int part, int index, double slope) const {
    const RuleGroup::Member& member = group_.members[index];
    const double value = tracker_.value(index);
    if (group_.parts[part].linear && !member.deciding) {
      const bool must_fall = (tracker_.excess(part) >= 0) == (slope > 0);
      if (value == (must_fall ? member.variable.lower() : member.variable.upper())) return false;
    }
    return index != kicked_ && member.position != options_.held && !member.variable.fixed() &&
           !tracker_.inactive()[member.position];
  }

  TrialValues ValuesToTry(int part, int index, double slope) {
    const RuleGroup::Member& member = group_.members[index];
    const double value = tracker_.value(index);
    const double step = -tracker_.excess(part) / slope;
    const bool has_root = std::isfinite(value + step);
    if (member.variable.discrete()) return LevelsToTry(member.variable, value, has_root ? step : 0);
    if (!has_root) {
      const double drawn = member.variable.Sample(random_);
      return {member.grid ? member.grid->Nearest(drawn) : drawn};
    }
    const bool equality = group_.parts[part].is_equality();
    const double past = equality ? 0 : kPastRoot * (std::abs(value) + std::abs(step));
    const double root = value + step - std::copysign(past, slope);
    if (!member.grid) return {member.variable.Nearest(root)};
    const double nearest = member.grid->Nearest(root);
    if (equality && nearest != value) return {nearest};
    return {nearest, NextOnGrid(*member.grid, member.variable, nearest, root - value)};
  }

  TrialValues LevelsToTry(const Variable& variable, double value, double step_to_root) {
    const int64_t levels = variable.levels();
    if (levels == 2) return {value == variable.lower() ? variable.upper() : variable.lower()};
    TrialValues values;
    const int64_t drawn = random_.Below(levels);
    if (levels <= kFewLevels || variable.kind() == Variable::Kind::kUnordered) {
      for (int64_t i = 0; i < std::min(levels, kFewLevels); ++i) {
        values.push_back(variable.Value((drawn + i) % levels));
      }
      return values;
    }
    const int64_t level = variable.NearestLevel(value);
    const int64_t root = variable.NearestLevel(value + step_to_root);
    for (const int64_t each : {root, root - 1, root + 1, level - 1, level + 1, drawn}) {
      if (each >= 0 && each < levels) values.push_back(variable.Value(each));
    }
    return values;
  }

  // The weighted violation of the parts that a change of the member can affect.
  double ViolationAround(int index) const {
    const RuleGroup::Member& member = group_.members[index];
    double sum = 0;
    if (member.deciding) {
      for (size_t i = 0; i < weights_.size(); ++i) sum += weights_[i] * tracker_.violation(i);
      return sum;
    }
    for (const auto [part, input] : member.uses) sum += weights_[part] * tracker_.violation(part);
    return sum;
  }

  double Gain(int member, double value) {
    const double current = tracker_.value(member);
    const double before = ViolationAround(member);
    tracker_.Set(member, value);
    const double after = ViolationAround(member);
    tracker_.Set(member, current);
    return before - after;
  }

  // By default it is the distance. Leaving a bound costs more, so that a point stays on its faces.
  double Cost(int index, double value) const {
    const RuleGroup::Member& member = group_.members[index];
    if (options_.cost) return options_.cost(member.position, value);
    const Variable& variable = member.variable;
    const double current = tracker_.value(index);
    const bool on_face =
        !variable.discrete() && (current == variable.lower() || current == variable.upper());
    return std::abs(ScaledStep(variable, current, value)) + (on_face ? 1 : 0);
  }

  bool IsBetter(const Change& left, const Change& right) const {
    if (options_.cost) return left.cost / left.gain < right.cost / right.gain;
    if (std::abs(left.gain - right.gain) > kSameGain * right.gain) return left.gain > right.gain;
    return left.cost < right.cost;
  }

  const RuleGroup& group_;
  const LevelSearchOptions& options_;
  Point& point_;
  Random& random_;
  RuleTracker tracker_;
  std::vector<double> weights_;  // For each part; 0 if it is ignored.
  std::vector<double> slopes_;
  int kicked_ = -1;  // The member of the last step if that was random, which the next may not undo.
};

}  // namespace

bool SearchLevels(const RuleGroup& group, const LevelSearchOptions& options, Point& point,
                  Random& random) {
  return LevelSearch(group, options, point, random).Run();
}

}  // namespace natgrad

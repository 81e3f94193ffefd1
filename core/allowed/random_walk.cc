#include "core/allowed/random_walk.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/allowed/polytope.h"
#include "core/allowed/rule_tracker.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// These constants trade time against uniformity, and are not tuned. The limits on a walk have a
// fixed part, and a part for each member or unit of RuleGroup::cost.
constexpr int kBaseWalkSteps = 20;
constexpr int kWalkStepsPerMember = 12;
constexpr int64_t kMaxWalkSteps = 20'000;
constexpr int64_t kBaseWalkWork = 200'000;
constexpr int64_t kWalkWorkPerCost = 100;
// Each shrinking about halves the interval, so this many find a slice of 1e-9 of it.
constexpr int kMaxShrinkings = 40;
// The first interval along a line, in the variable's scale or the distance of the known points.
constexpr double kFirstInterval = 8;
// A line through known points moves every member, so one in this many steps takes it, and in a
// large group about one in each sweep over the members.
constexpr size_t kStepsPerKnownLine = 4;
constexpr size_t kMembersPerKnownLine = 8;

class RandomWalk {
 public:
  RandomWalk(const RuleGroup& group, std::span<const std::vector<double>> known, Point& point,
             Random& random)
      : group_(group), known_(known), random_(random), tracker_(group, point) {}

  void Run() {
    const size_t size = group_.members.size();
    const int64_t max_work = kBaseWalkWork + kWalkWorkPerCost * group_.cost;
    const size_t known_line_odds = std::max(kStepsPerKnownLine, size / kMembersPerKnownLine);
    for (int64_t left =
             std::min<int64_t>(kBaseWalkSteps + kWalkStepsPerMember * size, kMaxWalkSteps);
         left > 0 && size > 0 && tracker_.work() + other_work_ < max_work; --left) {
      const int member = random_.Below(size);
      if (variable(member).discrete()) {
        ChangeLevel(member);
        continue;
      }
      line_.clear();
      if (known_.size() > 1 && random_.Below(known_line_odds) == 0) {
        AimThroughKnownPoints();
      } else {
        AimAlong(member);
      }
      MoveOnLine();
    }
  }

 private:
  // A member's motion along a line.
  struct Motion {
    int member = 0;
    double rate = 0;
    bool log = false;  // Whether the rate is that of the value's logarithm.
    double start = 0;
  };

  const Variable& variable(int member) const { return group_.members[member].variable; }

  bool IsLinearEquality(int part) const {
    return group_.parts[part].is_equality() && group_.parts[part].linear;
  }

  int EqualityCount(int member) const {
    return std::ranges::count_if(group_.members[member].uses,
                                 [&](const auto& use) { return IsLinearEquality(use.part); });
  }

  // A line that is straight in the logarithm would leave a linear equality.
  bool MovesInLog(int member) const { return variable(member).log() && EqualityCount(member) == 0; }

  double LinearScale(int member) const {
    return variable(member).log() ? variable(member).upper() / 4 : variable(member).scale();
  }

  void AimThroughKnownPoints() {
    const std::vector<double>& from = known_[random_.Below(known_.size())];
    const std::vector<double>& to = known_[random_.Below(known_.size())];
    for (int i = 0; i < std::ssize(from); ++i) {
      if (variable(i).discrete() || from[i] == to[i]) continue;
      const bool log = MovesInLog(i);
      line_.push_back({i, log ? std::log(to[i] / from[i]) : to[i] - from[i], log});
    }
  }

  void AimAlong(int member) {
    const int equalities = EqualityCount(member);
    if (equalities == 0)
      return line_.push_back({member, variable(member).scale(), MovesInLog(member)});
    const auto use = std::ranges::find_if(
        group_.members[member].uses, [&](const auto& each) { return IsLinearEquality(each.part); });
    const RuleGroup::Part& part = group_.parts[use->part];
    const int input = random_.Below(part.members.size());
    const int partner = part.members[input];
    const double ratio = part.linear->factors[use->input] / part.linear->factors[input];
    if (partner == member || variable(partner).discrete() || !std::isfinite(ratio)) return;
    if (equalities > 1 || EqualityCount(partner) > 1) return AimWithinEqualities(member);
    line_ = {{member, LinearScale(member)}, {partner, -ratio * LinearScale(member)}};
  }

  // Aims along the member's axis, projected onto all linear equalities.
  void AimWithinEqualities(int member) {
    const int size = group_.members.size();
    Polytope corrections{Eigen::VectorXd::Constant(size, -kInfinity),
                         Eigen::VectorXd::Constant(size, kInfinity)};
    for (int i = 0; i < std::ssize(group_.parts); ++i) {
      if (!IsLinearEquality(i)) continue;
      const RuleGroup::Part& part = group_.parts[i];
      Polytope::Plane plane{.equality = true};
      for (size_t input = 0; input < part.members.size(); ++input) {
        const int other = part.members[input];
        const double factor = part.linear->factors[input] * LinearScale(other);
        if (variable(other).discrete() || factor == 0) continue;
        plane.terms.emplace_back(other, factor);
        if (other == member) plane.offset = factor;
      }
      if (!plane.terms.empty()) corrections.planes.push_back(std::move(plane));
    }
    other_work_ += group_.cost * (1 + std::ssize(corrections.planes));
    Eigen::VectorXd direction = NearestToOrigin(std::move(corrections)).point;
    direction[member] += 1;
    for (int i = 0; i < size; ++i) {
      if (direction[i] != 0) line_.push_back({i, direction[i] * LinearScale(i)});
    }
  }

  void MoveOnLine() {
    if (line_.empty()) return;
    double from = -kFirstInterval * random_.Uniform();
    double to = from + kFirstInterval;
    for (Motion& motion : line_) {
      motion.start = tracker_.value(motion.member);
      if (motion.rate == 0) continue;
      const auto time_at = [&](double bound) {
        return (motion.log ? std::log(bound / motion.start) : bound - motion.start) / motion.rate;
      };
      const double at_lower = time_at(variable(motion.member).lower());
      const double at_upper = time_at(variable(motion.member).upper());
      from = std::max(from, std::min(at_lower, at_upper));
      to = std::min(to, std::max(at_lower, at_upper));
    }
    for (int left = kMaxShrinkings; left > 0 && from < to; --left) {
      const double time = random_.Uniform(from, to);
      MoveTo(time);
      if (tracker_.broken_count() == 0) return;
      (time < 0 ? from : to) = time;
    }
    MoveTo(0);
  }

  void MoveTo(double time) {
    const bool moves_many = line_.size() > 2;
    for (const auto& [member, rate, log, start] : line_) {
      const double value = log ? start * std::exp(time * rate) : start + time * rate;
      if (moves_many) {
        tracker_.SetUnjudged(member, variable(member).Nearest(value));
      } else {
        tracker_.Set(member, variable(member).Nearest(value));
      }
    }
    if (moves_many) tracker_.JudgeAll();
  }

  // Half of the changes of an ordered variable reach anywhere, and half have a random order of
  // magnitude, since the allowed levels may be few of many.
  double OtherLevel(const Variable& changing, double value) {
    if (changing.levels() == 2)
      return value == changing.lower() ? changing.upper() : changing.lower();
    if (changing.kind() == Variable::Kind::kUnordered || changing.log() || random_.Below(2) == 0) {
      return changing.Sample(random_);
    }
    const auto step = static_cast<int64_t>(std::pow(changing.levels(), random_.Uniform()));
    const int64_t level = changing.NearestLevel(value) + (random_.Below(2) == 0 ? step : -step);
    return level >= 0 && level < changing.levels() ? changing.Value(level) : value;
  }

  void ChangeLevel(int member) {
    const double before = tracker_.value(member);
    tracker_.Set(member, OtherLevel(variable(member), before));
    if (tracker_.broken_count() > 0 && !MakeUpFor(member)) tracker_.Set(member, before);
  }

  // Tries to mend the rules with a random other variable of a broken linear equality.
  bool MakeUpFor(int member) {
    for (const auto [index, unused] : group_.members[member].uses) {
      if (!IsLinearEquality(index) || tracker_.violation(index) == 0) continue;
      const RuleGroup::Part& part = group_.parts[index];
      const int input = random_.Below(part.members.size());
      const int partner = part.members[input];
      const double before = tracker_.value(partner);
      const double root = before - tracker_.excess(index) / part.linear->factors[input];
      if (partner == member || !std::isfinite(root)) return false;
      tracker_.Set(partner, variable(partner).Nearest(root));
      if (tracker_.broken_count() == 0) return true;
      tracker_.Set(partner, before);
      return false;
    }
    return false;
  }

  const RuleGroup& group_;
  const std::span<const std::vector<double>> known_;
  Random& random_;
  RuleTracker tracker_;
  std::vector<Motion> line_;
  int64_t other_work_ = 0;  // The work that the tracker does not count.
};

}  // namespace

void Walk(const RuleGroup& group, std::span<const std::vector<double>> known, Point& point,
          Random& random) {
  RandomWalk(group, known, point, random).Run();
}

}  // namespace natgrad

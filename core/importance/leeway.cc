#include "core/importance/leeway.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/space/formulas/rules.h"

namespace natgrad::importance {
namespace {

using Cause = LeewayEnd::Cause;

// A limit ends a leeway if it is sure to break a little further on: by this share of the leeway,
// plus this share of the variable's range. Otherwise the results do not show where it breaks.
constexpr double kMarginOfLeeway = 0.1;
constexpr double kMarginOfRange = 0.01;

// Without a bound, a walk ends after this many usual ranges.
constexpr double kRangesWithoutBound = 4;

// A walk tests even steps, and then in each further round the part where the test first failed.
// Rules are cheap, and get all digits. Limits get about a millionth of the range.
struct Resolution {
  int first_values;
  int later_values;
  int rounds;
};
constexpr Resolution kRuleResolution{.first_values = 257, .later_values = 5, .rounds = 30};
constexpr Resolution kLimitResolution{.first_values = 49, .later_values = 13, .rounds = 5};

// Tests points in order, and returns how many pass before the first that fails.
using PointTest = absl::FunctionRef<int(const std::vector<Point>&)>;

int CountLeading(const Eigen::Array<bool, Eigen::Dynamic, 1>& passed) {
  return std::find(passed.begin(), passed.end(), false) - passed.begin();
}

// Moves one variable from the trial in one direction.
class Walk {
 public:
  Walk(const Surroundings& around, const Input& input, int direction)
      : around_(around),
        input_(input),
        position_(input.positions[0]),
        variable_(around.space.variable(position_)),
        start_(around.trial[position_]),
        direction_(direction) {}

  LeewayEnd FindEnd() const {
    LeewayEnd allowed = EndOfRules();
    if (around_.limits.empty()) return allowed;
    const auto [last, doubtful] =
        Search(allowed.value, kLimitResolution,
               [&](const std::vector<Point>& points) { return FirstDoubt(points).first; });
    if (!doubtful) return allowed;
    if (const LimitModel* broken = SurelyBroken(Beyond(last, allowed.value))) {
      // The walk has tolerated an excess below the limit's resolution, which is now taken back.
      const auto holds = [&](const std::vector<Point>& points) {
        return CountLeading(Predict(*broken, points).means <= 0);
      };
      return {Search(last, kLimitResolution, holds).last, Cause::kLimit, broken->name()};
    }
    const LimitModel* in_doubt = FirstDoubt({At(*doubtful)}).second;
    return {last, Cause::kUnknown, in_doubt != nullptr ? in_doubt->name() : ""};
  }

 private:
  struct Crossing {
    double last;  // The furthest value up to which the test passes.
    std::optional<double> failing;
  };

  Point At(double value) const {
    Point point = around_.trial;
    point[position_] = value;
    return point;
  }

  Excesses Predict(const LimitModel& limit, const std::vector<Point>& points) const {
    return limit.Predict(around_.coordinates.SitesOf(points), around_.InBox(points));
  }

  Crossing Search(double end, const Resolution& resolution, PointTest test) const {
    Crossing crossing{start_, std::nullopt};
    for (int round = 0; round < resolution.rounds; ++round) {
      const std::vector<double> values =
          EvenValues(variable_, crossing.last, crossing.failing.value_or(end),
                     round == 0 ? resolution.first_values : resolution.later_values);
      if (std::ssize(values) < (round == 0 ? 2 : 3)) break;
      std::vector<Point> points;
      for (size_t i = 1; i < values.size(); ++i) points.push_back(At(values[i]));
      const int passed = test(points);
      crossing.last = values[passed];
      if (passed == std::ssize(points)) return {crossing.last, crossing.failing};
      crossing.failing = values[passed + 1];
    }
    return crossing;
  }

  LeewayEnd EndOfRules() const {
    const double bound = direction_ > 0 ? variable_.upper() : variable_.lower();
    const double end = std::isfinite(bound)
                           ? bound
                           : start_ + direction_ * kRangesWithoutBound * UsualRange(variable_);
    const auto broken = [&](const Point& point) {
      return FirstBrokenPart(around_.space, input_.rule_parts, point);
    };
    const auto [last, failing] =
        Search(end, kRuleResolution, [&](const std::vector<Point>& points) -> int {
          return std::ranges::find_if(points,
                                      [&](const Point& p) { return broken(p).has_value(); }) -
                 points.begin();
        });
    if (!failing) return {end, std::isfinite(bound) ? Cause::kBound : Cause::kUnknown};
    const Rules& rules = around_.space.rules();
    return {last, Cause::kRule, rules.texts()[rules.parts()[*broken(At(*failing))].rule]};
  }

  // Returns how many of the points are sure to keep the limits, and the limit that is in doubt at
  // the next. Nothing is sure where the nearest trial has failed.
  std::pair<int, const LimitModel*> FirstDoubt(const std::vector<Point>& points) const {
    const Sites sites = around_.coordinates.SitesOf(points);
    const std::vector<bool> in_box = around_.InBox(points);
    std::pair<int, const LimitModel*> doubt(std::ssize(points), nullptr);
    for (const LimitModel& limit : around_.limits) {
      const auto [means, deviations] = limit.Predict(sites, in_box);
      const int sure = CountLeading(means + kSureDeviations * deviations <= limit.resolution());
      if (sure < doubt.first) doubt = {sure, &limit};
    }
    for (int j = 0; j < doubt.first; ++j) {
      if (const LimitModel* failed = around_.FailedNear(sites.row(j))) return {j, failed};
    }
    return doubt;
  }

  // A value a little beyond `last`, but not beyond `end`.
  double Beyond(double last, double end) const {
    const double place = ToOwnScale(variable_, last);
    const double margin = kMarginOfLeeway * std::abs(place - ToOwnScale(variable_, start_)) +
                          kMarginOfRange * UsualRange(variable_);
    double value = FromOwnScale(variable_, place + direction_ * margin);
    if (variable_.discrete() && value == last) {
      value = variable_.Value(variable_.NearestLevel(last) + direction_);
    }
    return direction_ > 0 ? std::min(value, end) : std::max(value, end);
  }

  const LimitModel* SurelyBroken(double value) const {
    for (const LimitModel& limit : around_.limits) {
      const auto [means, deviations] = Predict(limit, {At(value)});
      if (means[0] - kSureDeviations * deviations[0] > 0) return &limit;
    }
    return nullptr;
  }

  const Surroundings& around_;
  const Input& input_;
  int position_;
  const Variable& variable_;
  double start_;
  int direction_;  // -1 or 1.
};

}  // namespace

Leeway FindLeeway(const Surroundings& around, const Input& input) {
  const int position = input.positions[0];
  return {position, around.trial[position], Walk(around, input, -1).FindEnd(),
          Walk(around, input, 1).FindEnd()};
}

Leeway NoLeeway(const Surroundings& around, int position, const std::string& rule) {
  const LeewayEnd end{around.trial[position], Cause::kRule, rule};
  return {position, end.value, end, end};
}

}  // namespace natgrad::importance

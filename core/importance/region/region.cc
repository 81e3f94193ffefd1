#include "core/importance/region/region.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "core/design/sobol_sequence.h"
#include "core/design/unit_cube.h"
#include "core/manifold/manifold.h"
#include "core/space/formulas/rules.h"

namespace natgrad::importance {
namespace {

// The sizes of a sample. With the greatest, the sampling error of an effect is about 0.003. A
// sample is halved while its points times its inputs exceed kMostDraws, or while rules would reject
// so many points that it took more than kMostAttempts.
constexpr int kMostPoints = 4096;
constexpr int kFewestPoints = 512;
constexpr int kMostDraws = 65'536;
constexpr int kMostAttempts = 50'000;
// A draw under rules counts as this many draws.
constexpr int kDrawsUnderRules = 4;

// A variable's draws that break a rule are first repeated, which is exact. Later ones come from an
// interval that shrinks toward the present value, as in Neal's slice sampling (2003), which is
// exact where the allowed values form one interval.
constexpr int kPlainTries = 6;
constexpr int kShrinkingTries = 30;

// An axis leaves out this share of the sample at each end, where a rule or a missing bound leaves
// few points. But it reaches a bound that is within kBoundGap of its length.
constexpr double kAxisTail = 0.002;
constexpr double kBoundGap = 0.02;

constexpr uint64_t kSampleSeed = 0;

double InsideUnit(Random& random) { return std::max(random.Uniform(), 0x1p-53); }

int SampleSize(const Space& space, int inputs, double yield) {
  const int draws = inputs * (space.rules().texts().empty() ? 1 : kDrawsUnderRules);
  int size = kMostPoints;
  while (size > kFewestPoints && (size * draws > kMostDraws || size > yield * kMostAttempts)) {
    size /= 2;
  }
  return size;
}

std::vector<int> RandomPartners(int count, Random& random) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> partners = order;
  random.Shuffle(order);
  for (int j = 0; j + 1 < count; j += 2) std::swap(partners[order[j]], partners[order[j + 1]]);
  return partners;
}

void CopyInput(const Input& input, const Point& from, Point& to) {
  for (const int position : input.positions) to[position] = from[position];
}

// Moves a group's values toward `center`, until `share` of their distance is left. That keeps
// linear equalities, and stays on a manifold.
void ShrinkGroup(const Space& space, const Input& group, const Point& center, double share,
                 Point& point) {
  const int first = group.positions[0];
  const auto placed = std::ranges::find(space.manifolds(), first, &PlacedManifold::offset);
  if (placed != space.manifolds().end()) {
    const Manifold& manifold = *placed->manifold;
    const Ambient from = Ambient::Map(&center[first], manifold.size());
    auto numbers = Ambient::Map(&point[first], manifold.size());
    numbers = manifold.Exp(from, share * manifold.Log(from, numbers));
    if (!numbers.allFinite()) numbers = from;
    return;
  }
  const bool discrete = std::ranges::any_of(
      group.positions, [&](int position) { return space.variable(position).discrete(); });
  for (const int position : group.positions) {
    point[position] = std::lerp(center[position], point[position], discrete ? 0 : share);
  }
}

}  // namespace

Region::Region(Space space) : space_(std::move(space)), inputs_(InputsOf(space_)) {
  for (const Variable& variable : space_.variables()) ranges_.emplace_back(variable);
}

std::optional<Region> Region::Whole(const Space& space) {
  const absl::StatusOr<AllowedPoints> allowed = AllowedPoints::Create(space, {}, kSampleSeed);
  if (!allowed.ok()) return std::nullopt;
  Problem problem{.space = space, .seed = kSampleSeed};
  if (!allowed->is_box()) problem.allowed = *allowed;
  const absl::StatusOr<UnitCube> cube = UnitCube::Create("sobol", problem);
  if (!cube.ok()) return std::nullopt;

  Region region(space);
  const int inputs = std::ssize(region.inputs_);
  const int size = SampleSize(space, inputs, cube->yield());
  SobolSequence sequence(cube->dimension() + inputs, kSampleSeed);
  for (int index = 0; std::ssize(region.points_) < size; ++index) {
    if (index > 4 * kMostAttempts) return std::nullopt;
    const std::vector<double> units = sequence.At(index);
    std::optional<Point> point = cube->PointAt(std::span(units).first(cube->dimension()), index);
    if (!point) continue;
    region.points_.push_back(*std::move(point));
    region.spare_units_.emplace_back(units.end() - inputs, units.end());
  }
  Random random(kSampleSeed);
  region.partners_ = RandomPartners(size, random);
  region.FillInactive(random);
  return region;
}

// Gives each inactive variable its value in a random point in which it is active.
void Region::FillInactive(Random& random) {
  const Conditions& conditions = space_.conditions();
  if (conditions.empty()) return;
  std::vector<std::vector<bool>> inactive;
  inactive.reserve(points_.size());
  for (const Point& point : points_) inactive.push_back(conditions.InactiveVariables(point));
  for (const int parameter : conditions.conditional_parameters()) {
    const int offset = space_.offset(parameter);
    std::vector<int> donors;
    for (int j = 0; j < std::ssize(points_); ++j) {
      if (!inactive[j][offset]) donors.push_back(j);
    }
    for (int j = 0; j < std::ssize(points_) && !donors.empty(); ++j) {
      if (!inactive[j][offset]) continue;
      const Point& donor = points_[donors[random.Below(donors.size())]];
      std::copy_n(donor.begin() + offset, space_.width(parameter), points_[j].begin() + offset);
    }
  }
}

// A point of the box that breaks a rule is replaced by a sweep of Gibbs sampling from the point
// before it. That keeps the distribution uniform, however little of the box is allowed.
Region Region::Around(const Point& center, double reach) const {
  Region near = *this;
  near.width_ = 2 * reach;
  std::set<int> breakable;
  for (const Input& input : inputs_) {
    breakable.insert(input.rule_parts.begin(), input.rule_parts.end());
    if (input.is_group) continue;
    const int position = input.positions[0];
    near.ranges_[position] = VariableRange(space_.variable(position), center[position], reach);
  }
  const std::vector<int> rule_parts(breakable.begin(), breakable.end());

  const int inputs = std::ssize(inputs_);
  SobolSequence sequence(2 * inputs, kSampleSeed);
  Random random(kSampleSeed);
  for (int j = 0; j < std::ssize(points_); ++j) {
    const std::vector<double> units = sequence.At(j);
    near.spare_units_[j].assign(units.end() - inputs, units.end());
    Point& point = near.points_[j];
    for (int i = 0; i < inputs; ++i) {
      const int position = inputs_[i].positions[0];
      if (inputs_[i].is_group) {
        // The partner's values are independent of this point's place in the sequence.
        CopyInput(inputs_[i], points_[partner(j)], point);
        ShrinkGroup(space_, inputs_[i], center, near.width_, point);
      } else {
        point[position] = near.ranges_[position].FromUnit(units[i]);
      }
    }
    if (!FirstBrokenPart(space_, rule_parts, point)) continue;
    const Point rejected = std::exchange(point, j > 0 ? near.points_[j - 1] : center);
    for (const Input& input : inputs_) {
      if (!input.is_group) {
        near.RedrawVariable(input, InsideUnit(random), point, random);
        continue;
      }
      Point changed = point;
      CopyInput(input, rejected, changed);
      if (!FirstBrokenPart(space_, input.rule_parts, changed)) point = std::move(changed);
    }
  }
  return near;
}

void Region::RedrawVariable(const Input& input, double unit, Point& point, Random& random) const {
  const int position = input.positions[0];
  const double present = point[position];
  double least = 0;
  double greatest = 1;
  for (int tries = 0; tries < kPlainTries + kShrinkingTries; ++tries) {
    point[position] = ranges_[position].FromUnit(unit);
    if (!FirstBrokenPart(space_, input.rule_parts, point)) return;
    if (tries >= kPlainTries) (point[position] < present ? least : greatest) = unit;
    unit = std::lerp(least, greatest, InsideUnit(random));
  }
  point[position] = present;
}

RedrawnPoints Region::Redraw(int input) const {
  const Input& redrawn = inputs_[input];
  RedrawnPoints result{points_};
  Random random(kSampleSeed + 1 + input);
  for (int j = 0; j < std::ssize(points_); ++j) {
    Point& point = result.points[j];
    if (!redrawn.is_group) {
      RedrawVariable(redrawn, spare_units_[j][input], point, random);
      continue;
    }
    CopyInput(redrawn, points_[partner(j)], point);
    result.swapped.push_back(!FirstBrokenPart(space_, redrawn.rule_parts, point));
    if (!result.swapped.back()) point = points_[j];
  }
  return result;
}

std::vector<double> Region::AxisOf(int position, int count) const {
  const Variable& variable = space_.variable(position);
  std::vector<double> values;
  values.reserve(points_.size());
  for (const Point& point : points_) values.push_back(point[position]);
  std::ranges::sort(values);
  const auto tail = static_cast<size_t>(kAxisTail * values.size());
  double lower = values[tail];
  double upper = values[values.size() - 1 - tail];

  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (variable.kind() == Variable::Kind::kUnordered || std::ssize(values) <= count) return values;
  const auto place = [&](double value) { return ToOwnScale(variable, value); };
  const double gap = kBoundGap * (place(upper) - place(lower));
  const VariableRange& bounds = ranges_[position];
  if (place(lower) - place(bounds.lower()) <= gap) lower = bounds.lower();
  if (place(bounds.upper()) - place(upper) <= gap) upper = bounds.upper();
  return EvenValues(variable, lower, upper, count);
}

}  // namespace natgrad::importance

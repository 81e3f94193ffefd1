#include "core/design/unit_cube.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "core/design/design_search.h"
#include "core/design/sobol_sequence.h"
#include "core/space/curved_values.h"
#include "core/space/formulas/rule_tolerance.h"
#include "core/space/formulas/rules.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// Forbidden points are skipped while at least this share of the cube is allowed. Below it, a
// proposal would take long, and the points that remain are hardly more even than random ones.
constexpr double kLeastYield = 0.005;
// The estimate of the yield ends after this many allowed samples, which make its error about 10%,
// or after this many samples in all.
constexpr int kYieldHits = 100;
constexpr int kMaxYieldSamples = 4'000;

bool HasFiniteVolume(Curved::Kind kind) {
  using enum Curved::Kind;
  return kind != kRigidMotion && kind != kSpd && kind != kFixedRank;
}

std::span<const Variable> VariablesOfParameter(const Space& space, int parameter) {
  return std::span(space.variables()).subspan(space.offset(parameter), space.width(parameter));
}

int AxesOfParameter(const Space& space, int parameter) {
  const ParameterKind& kind = space.parameters()[parameter].kind;
  const Curved* curved = std::get_if<Curved>(&kind);
  if (curved != nullptr && !HasFiniteVolume(curved->kind)) return 0;
  const int free = space.width(parameter) -
                   std::ranges::count_if(VariablesOfParameter(space, parameter), &Variable::fixed);
  return std::holds_alternative<Mixture>(kind) ? std::max(free - 1, 0) : free;
}

void MapFlat(std::span<const Variable> variables, std::span<const double> unit,
             std::span<double> values) {
  size_t axis = 0;
  for (size_t i = 0; i < variables.size(); ++i) {
    values[i] = variables[i].fixed() ? variables[i].lower() : variables[i].FromUnit(unit[axis++]);
  }
}

// The allowed shares lie in two simplices: of the shares above their lower bounds, and of those
// below their upper bounds. This maps onto the smaller one by breaking a stick: with k parts to
// follow, a part's fraction of what is left has the distribution Beta(1, k). Returns whether the
// other bounds hold too.
bool MapShares(std::span<const Variable> shares, std::span<const double> unit,
               std::span<double> values) {
  double above_lower = 1;
  double below_upper = -1;
  for (const Variable& share : shares) {
    above_lower -= share.lower();
    below_upper += share.upper();
  }
  const bool from_lower = above_lower <= below_upper;
  double left = std::min(above_lower, below_upper);
  size_t axis = 0;
  for (size_t i = 0; i < shares.size(); ++i) {
    values[i] = shares[i].lower();
    if (shares[i].fixed()) continue;
    double part = left;
    if (const auto following = static_cast<double>(unit.size() - axis); following > 0) {
      part *= -std::expm1(std::log1p(-unit[axis++]) / following);
    }
    left -= part;
    values[i] = from_lower ? shares[i].lower() + part : shares[i].upper() - part;
    if (shares[i].Nearest(values[i]) != values[i]) return false;
  }
  return true;
}

// The point of a sphere, a rotation group or a set of frames that is nearest to normal numbers is
// uniform on it.
Ambient MapCurved(Curved::Kind kind, const Manifold& manifold, std::span<const double> unit) {
  const Variable number = kind == Curved::Kind::kTorus
                              ? Variable::Continuous(-std::numbers::pi, std::numbers::pi)
                              : Variable::Continuous(-kInfinity, kInfinity);
  Ambient numbers(manifold.size());
  for (int i = 0; i < manifold.size(); ++i) numbers[i] = number.FromUnit(unit[i]);
  return manifold.Nearest(numbers);
}

// The points that keep such a rule have no volume, so skipping the others would never reach them.
bool HasContinuousEquality(const Space& space) {
  return std::ranges::any_of(space.rules().parts(), [&](const RulePart& part) {
    return part.rule != kMixtureSum && part.comparison.relation == Comparison::Relation::kEqual &&
           ReadsContinuous(part.comparison.excess, space);
  });
}

}  // namespace

UnitCube::UnitCube(Problem problem) : problem_(std::move(problem)) {
  for (int i = 0; i < std::ssize(problem_.space.parameters()); ++i) {
    dimension_ += AxesOfParameter(problem_.space, i);
  }
  dimension_ = std::max(dimension_, 1);
}

absl::StatusOr<UnitCube> UnitCube::Create(std::string_view algorithm, const Problem& problem) {
  UnitCube cube(problem);
  if (cube.dimension_ > kMaxSobolDimension) {
    return FieldError("algorithm",
                      absl::StrCat(std::string(algorithm), " takes at most ", kMaxSobolDimension,
                                   " variables, but the space has ", cube.dimension_,
                                   "; random takes up to ", kMaxVariables));
  }
  if (problem.space.rules().empty()) return cube;
  const double yield = HasContinuousEquality(problem.space) ? 0 : cube.EstimateYield();
  cube.replaces_forbidden_ = yield < kLeastYield;
  if (!cube.replaces_forbidden_) cube.yield_ = yield;
  return cube;
}

std::optional<Point> UnitCube::PointAt(std::span<const double> unit, int64_t index) const {
  Random random(CombineHash(CombineHash(problem_.seed, StableHash("unit cube")), index));
  if (std::optional<Point> point = Map(unit, random)) {
    return FinishedPoint(problem_, *std::move(point), random.NextWord());
  }
  if (replaces_forbidden_) return problem_.allowed->Sample(random);
  return std::nullopt;
}

std::optional<Point> UnitCube::Map(std::span<const double> unit, Random& random) const {
  const Space& space = problem_.space;
  Point point(space.size());
  auto placed = space.manifolds().begin();
  for (int i = 0; i < std::ssize(space.parameters()); ++i) {
    const ParameterKind& kind = space.parameters()[i].kind;
    const std::span<const double> axes = unit.first(AxesOfParameter(space, i));
    unit = unit.subspan(axes.size());
    const std::span<double> values = std::span(point).subspan(space.offset(i), space.width(i));
    if (const Curved* curved = std::get_if<Curved>(&kind)) {
      const Manifold& manifold = *placed->manifold;
      std::ranges::copy(HasFiniteVolume(curved->kind)
                            ? MapCurved(curved->kind, manifold, axes)
                            : manifold.SampleAround(FirstGuessOrOrigin(space, *placed), random),
                        values.begin());
      ++placed;
    } else if (!std::holds_alternative<Mixture>(kind)) {
      MapFlat(VariablesOfParameter(space, i), axes, values);
    } else if (!MapShares(VariablesOfParameter(space, i), axes, values)) {
      return std::nullopt;
    }
  }
  space.conditions().Canonicalize(point);
  if (!space.rules().Hold(point)) return std::nullopt;
  return point;
}

double UnitCube::EstimateYield() const {
  Random random(CombineHash(problem_.seed, StableHash("yield")));
  std::vector<double> unit(dimension_);
  int hits = 0;
  int samples = 0;
  for (; hits < kYieldHits && samples < kMaxYieldSamples; ++samples) {
    for (double& coordinate : unit) coordinate = std::max(random.Uniform(), 0x1p-53);
    if (Map(unit, random)) ++hits;
  }
  return static_cast<double>(hits) / samples;
}

}  // namespace natgrad

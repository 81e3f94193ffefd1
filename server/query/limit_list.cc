#include "server/query/limit_list.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "server/query/binding_rules.h"
#include "server/records/nearest_trial.h"
#include "server/spec/results/limit_reading.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {
namespace {

// Keeps a Session message small. The number was not tuned.
constexpr int kMostListedLimits = 100;

// A discrete variable counts as at its bound within one step for each this many levels. On a coarse
// grid the next level is a different design, however close its value is, while on a fine one a
// search may stop a few steps short of the end. The number was not tuned.
constexpr int64_t kLevelsOfFineGrid = 1'000;

// Returns a new entry of the list. If the list is full, it counts the entry as omitted and returns
// null.
v1::Limit* AddListEntry(v1::Session& session) {
  if (session.limits_size() < kMostListedLimits) return session.add_limits();
  session.set_omitted_limits(session.omitted_limits() + 1);
  return nullptr;
}

void ListReading(const LimitReading& reading, v1::Session& session) {
  if (v1::Limit* entry = AddListEntry(session)) *entry = reading.View();
}

void ListBindingLimits(const std::vector<LimitReading>& readings,
                       const storage::LimitRecord& record, v1::Session& session) {
  for (int i = 0; i < std::ssize(readings); ++i) {
    const LimitReading& reading = readings[i];
    double scale = ScaleOfLimit(reading, i, record);
    // The scale is at most the range's width. Otherwise both ends of a narrow range would always
    // bind.
    if (reading.width > 0) scale = std::min(scale, reading.width);
    if (-reading.Excess() <= kBindingShare * scale) ListReading(reading, session);
  }
}

// Whether `value` is close enough to count as at `bound`, the least or greatest value that a trial
// can have.
bool IsAtBound(const Variable& variable, double value, double bound) {
  if (variable.discrete()) {
    // With two levels, every value is at a bound.
    if (variable.levels() <= 2) return false;
    const int64_t steps = std::abs(variable.NearestLevel(value) - variable.NearestLevel(bound));
    if (steps > (variable.levels() - 1) / kLevelsOfFineGrid) return false;
  }
  const auto gap = [&](double from, double to) {
    return std::abs(variable.log() ? std::log(to) - std::log(from) : to - from);
  };
  const double range = gap(variable.lower(), variable.upper());
  return gap(value, bound) <= kBindingShare * (std::isfinite(range) ? range : variable.scale());
}

// Lists each bound of `variable` that `value` is at. `name` is called only for a bound that is
// listed. `grid` is null unless the parameter has a precision.
void ListVariableBounds(const Variable& variable, const RoundingGrid* grid, double value,
                        absl::FunctionRef<std::string()> name, v1::Session& session) {
  for (const bool upper : {false, true}) {
    const double bound = upper ? variable.upper() : variable.lower();
    if (!std::isfinite(bound)) continue;
    // A parameter's precision may keep every trial away from the bound itself.
    const bool at_bound = IsAtBound(variable, value, bound) ||
                          (grid != nullptr && IsAtBound(variable, value, grid->Nearest(bound)));
    if (v1::Limit* entry = at_bound ? AddListEntry(session) : nullptr) {
      entry->set_kind(v1::LIMIT_KIND_BOUND);
      entry->set_name(name());
      entry->set_upper(upper);
      entry->set_limit(bound);
      entry->set_value(value);
    }
  }
}

double NumberIn(const v1::Value& scalar) {
  return scalar.has_integer() ? static_cast<double>(scalar.integer()) : scalar.real();
}

// An ordinal has bounds only if its options are numbers: the least and the greatest of them.
void ListOrdinalBounds(const v1::Parameter& parameter, const v1::Value& value,
                       v1::Session& session) {
  std::vector<double> numbers;
  for (const v1::Value& option : parameter.ordinal().options()) {
    if (!option.has_real() && !option.has_integer()) return;
    numbers.push_back(NumberIn(option));
  }
  ListVariableBounds(
      Variable::Listed(std::move(numbers)), nullptr, NumberIn(value),
      [&] { return parameter.name(); }, session);
}

// Returns an element's entry of a list that is empty, or has one number for all, or one for each.
std::optional<double> EntryFor(int element, const google::protobuf::RepeatedField<double>& list) {
  if (list.empty()) return std::nullopt;
  return list[list.size() == 1 ? 0 : element];
}

// A share cannot leave the range from 0 to 1, so only a narrower bound is one to relax.
void ListMixtureBounds(const v1::Parameter& parameter, const v1::Value& value,
                       v1::Session& session) {
  for (int i = 0; i < value.array().values_size(); ++i) {
    const double lower = EntryFor(i, parameter.mixture().lower()).value_or(0);
    const double upper = EntryFor(i, parameter.mixture().upper()).value_or(1);
    if (lower == upper) continue;
    const Variable variable =
        Variable::Continuous(lower > 0 ? lower : -kInfinity, upper < 1 ? upper : kInfinity,
                             /*log=*/false, upper - lower);
    ListVariableBounds(
        variable, nullptr, value.array().values(i),
        [&] { return absl::StrCat(parameter.name(), "[", i, "]"); }, session);
  }
}

// Lists the bounds of a vector's elements straight from its declaration. Every read of a session
// runs this, and building a Space of 100,000 variables would take 20 times as long as the rest of
// that read.
void ListVectorBounds(const v1::Parameter& parameter, const v1::Value& value,
                      v1::Session& session) {
  const v1::Vector& vector = parameter.vector();
  if (vector.lower().empty() && vector.upper().empty()) return;
  for (int i = 0; i < value.array().values_size(); ++i) {
    const Variable variable = Variable::Continuous(EntryFor(i, vector.lower()).value_or(-kInfinity),
                                                   EntryFor(i, vector.upper()).value_or(kInfinity),
                                                   /*log=*/false, EntryFor(i, vector.scale()));
    ListVariableBounds(
        variable, nullptr, value.array().values(i),
        [&] { return absl::StrCat(parameter.name(), "[", i, "]"); }, session);
  }
}

// Whether the parameter's least and greatest values may depend on a step, a series or a precision,
// which only a Space resolves.
bool NeedsSpaceForBounds(const v1::Parameter& parameter) {
  return parameter.has_real() || parameter.has_integer() ||
         (parameter.has_vector() && !parameter.precision().empty());
}

void ListBoundsInSpace(const SpaceCodec& codec, int index, const v1::Value& value,
                       v1::Session& session) {
  const Space& space = codec.space();
  for (int i = 0; i < space.width(index); ++i) {
    const int position = space.offset(index) + i;
    const auto grid = codec.grids().find(position);
    ListVariableBounds(
        space.variable(position), grid == codec.grids().end() ? nullptr : &grid->second,
        value.has_array() ? value.array().values(i) : NumberIn(value),
        [&] { return space.VariableName(position); }, session);
  }
}

void ListBindingBounds(v1::Session& session) {
  const Params& params = session.best_trial().params();
  v1::Spec in_space;
  for (const v1::Parameter& parameter : session.spec().parameters()) {
    if (!NeedsSpaceForBounds(parameter) || !params.contains(parameter.name())) continue;
    v1::Parameter& active = *in_space.add_parameters() = parameter;
    active.clear_when();
  }
  // This fails if there are no such parameters, or if a newer release declared them. No bound is
  // listed for them then.
  const absl::StatusOr<SpaceCodec> codec = SpaceCodec::Create(in_space);
  int index_in_space = 0;
  for (const v1::Parameter& parameter : session.spec().parameters()) {
    if (!params.contains(parameter.name())) continue;
    const v1::Value& value = params.at(parameter.name());
    if (NeedsSpaceForBounds(parameter)) {
      if (codec.ok()) ListBoundsInSpace(*codec, index_in_space++, value, session);
    } else if (parameter.has_ordinal()) {
      ListOrdinalBounds(parameter, value, session);
    } else if (parameter.has_vector()) {
      ListVectorBounds(parameter, value, session);
    } else if (parameter.has_mixture()) {
      ListMixtureBounds(parameter, value, session);
    }
  }
}

// A comparison keeps only the difference of its sides. Its constant part is taken as the limit, and
// the rest as the value, which for a rule such as `a * b >= 0.5` are the sides as they are written.
void SetSides(const Comparison& comparison, FormulaValues values, v1::Limit& entry) {
  const std::vector<double> zeros(values.numbers.size());
  double constant = comparison.excess.Evaluate({zeros, values.absent}).value_or(0);
  if (!std::isfinite(constant)) constant = 0;
  const double rest = comparison.excess.Evaluate(values).value_or(0) - constant;
  entry.set_upper(constant <= 0);
  entry.set_limit(std::abs(constant));
  entry.set_value(constant <= 0 ? rest : -rest);
}

// A rule is listed once, with the first of its parts that binds. An equality is not listed, since
// it binds at every trial.
void ListBindingRules(v1::Session& session) {
  if (session.spec().rules().empty()) return;
  // This fails only if a newer release declared the space.
  const absl::StatusOr<SpaceCodec> codec = SpaceCodec::Create(session.spec());
  const absl::StatusOr<Point> point =
      codec.ok() ? codec->Decode(session.best_trial().params()) : codec.status();
  if (!point.ok()) return;
  const Space& space = codec->space();
  const std::vector<bool> inactive = space.conditions().InactiveVariables(*point);
  std::optional<int> last_listed;
  for (const BindingRule& binding : FindBindingRules(space, *point)) {
    const Comparison& comparison = binding.part->comparison;
    if (comparison.relation == Comparison::Relation::kEqual) continue;
    if (std::exchange(last_listed, binding.part->rule) == binding.part->rule) continue;
    if (v1::Limit* entry = AddListEntry(session)) {
      entry->set_kind(v1::LIMIT_KIND_RULE);
      entry->set_name(space.rules().texts()[binding.part->rule]);
      SetSides(comparison, {*point, &inactive}, *entry);
      // A stored trial passes a rule by floating-point error at most, as in 0.1 + 0.2 <= 0.3.
      if (comparison.excess.Evaluate({*point, &inactive}) > 0) entry->set_value(entry->limit());
    }
  }
}

}  // namespace

void ListLimits(const storage::LimitRecord& record, v1::Session& session) {
  const Goal goal(session.spec());
  if (session.has_best_trial()) {
    ListBindingLimits(ReadLimits(goal, session.best_trial()), record, session);
    ListBindingRules(session);
    ListBindingBounds(session);
  } else if (session.has_nearest_trial()) {
    const std::vector<LimitReading> readings = ReadLimits(goal, session.nearest_trial());
    for (const LimitReading& reading : BrokenLimits(readings, record))
      ListReading(reading, session);
  }
}

}  // namespace natgrad::server

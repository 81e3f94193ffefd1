#include "core/allowed/feasibility.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/field_error.h"
#include "core/allowed/enumeration.h"
#include "core/allowed/mending.h"
#include "core/allowed/polytope.h"
#include "core/space/formulas/rules.h"
#include "core/support/random.h"

namespace natgrad {
namespace {

// These constants bound the work of a refusal to seconds, and are not tuned. A search mends random
// points, as many as kStartsTimesCost allows, within the limits below.
constexpr int64_t kStartsTimesCost = 20'000;
constexpr int64_t kLeastStarts = 3;
constexpr int64_t kMostStarts = 200;
constexpr int64_t kEnumerationWork = 10'000'000;
// The searches that may be spent on making a conflict smaller.
constexpr int kMaxConflictSearches = 40;
// An error quotes at most so many rules, and so many bytes of each.
constexpr size_t kMaxQuotedRules = 8;
constexpr size_t kMaxQuotedBytes = 100;

// An interval proves nothing that its own floating-point error could explain.
constexpr double kRangeTolerance = 1e-12;

enum class Feasibility : uint8_t { kMet, kImpossible, kNotFound };

bool RangesExclude(const RuleGroup& group) {
  const std::vector<Interval> bounds = BoundsOf(group.space);
  return std::ranges::any_of(group.parts, [&](const RuleGroup::Part& part) {
    return !part.conditional &&
           ExcludesPart(part, part.comparison.excess.Range(bounds), kRangeTolerance * part.unit);
  });
}

// Whether the linear parts contradict each other, even between the levels of discrete variables.
bool LinearPartsContradict(const RuleGroup& group) {
  const int size = group.members.size();
  Polytope polytope{Eigen::VectorXd(size), Eigen::VectorXd(size)};
  Eigen::VectorXd scales(size);
  for (int i = 0; i < size; ++i) {
    const Variable& variable = group.members[i].variable;
    scales[i] = variable.log() || variable.fixed() ? 1 : variable.scale();
    polytope.lower[i] = variable.lower() / scales[i];
    polytope.upper[i] = variable.upper() / scales[i];
  }
  for (const RuleGroup::Part& part : group.parts) {
    if (!part.linear || part.conditional) continue;
    Polytope::Plane plane{.offset = part.linear->constant, .equality = part.is_equality()};
    for (size_t input = 0; input < part.members.size(); ++input) {
      const int member = part.members[input];
      const double factor = part.linear->factors[input] * scales[member];
      if (factor != 0) plane.terms.emplace_back(member, factor);
    }
    if (!plane.terms.empty()) polytope.planes.push_back(std::move(plane));
  }
  return NearestToOrigin(std::move(polytope)).verdict == PolytopePoint::Verdict::kEmpty;
}

Feasibility Decide(const RuleGroup& group, Point& point) {
  Random random(0);
  if (Mend(group, point, random)) return Feasibility::kMet;
  if (RangesExclude(group) || LinearPartsContradict(group)) return Feasibility::kImpossible;
  if (group.discrete()) {
    Enumeration enumeration(group, point);
    int64_t work = kEnumerationWork;
    const Enumeration::Status status = enumeration.Next(work);
    if (status == Enumeration::Status::kEnded) return Feasibility::kImpossible;
    if (status == Enumeration::Status::kFound) {
      point = enumeration.point();
      return Feasibility::kMet;
    }
  }
  const int64_t starts = std::clamp(kStartsTimesCost / (group.cost + 1), kLeastStarts, kMostStarts);
  for (int64_t start = 0; start < starts; ++start) {
    DrawMembers(group, point, random);
    if (Mend(group, point, random)) return Feasibility::kMet;
  }
  return Feasibility::kNotFound;
}

// Rules that cannot be met together. The sums of the group's mixtures always take part.
class Conflict {
 public:
  Conflict(const RuleGroup& group, const Point& start, Feasibility verdict)
      : group_(group), start_(start), verdict_(verdict) {
    for (const RuleGroup::Part& part : group.parts) {
      const int rule = RuleOf(part);
      if (rule != kMixtureSum && (rules_.empty() || rules_.back() != rule)) rules_.push_back(rule);
    }
  }

  // Leaves out ever shorter runs of rules, wherever the rest still conflicts as surely.
  void Shrink(const RoundingGrids& grids) {
    int searches = 0;
    for (size_t run = (rules_.size() + 1) / 2; run > 0; run = run == 1 ? 0 : (run + 1) / 2) {
      for (size_t first = 0; first < rules_.size() && searches < kMaxConflictSearches; ++searches) {
        std::vector<int> rest = rules_;
        rest.erase(rest.begin() + first, rest.begin() + std::min(first + run, rest.size()));
        const Feasibility verdict = DecideOn(rest, grids);
        if (verdict == verdict_ || verdict == Feasibility::kImpossible) {
          rules_ = std::move(rest);
          verdict_ = verdict;
        } else {
          first += run;
        }
      }
    }
    is_due_to_grids_ = !grids.empty() && DecideOn(rules_, {}) == Feasibility::kMet;
  }

  std::string Explain() const {
    std::vector<std::string> names;
    for (size_t i = 0; i < std::min(rules_.size(), kMaxQuotedRules); ++i) {
      names.push_back(Quoted(group_.space.rules().texts()[rules_[i]]));
    }
    if (rules_.size() > names.size()) {
      names.push_back(absl::StrCat(rules_.size() - names.size(), " more rules"));
    }
    for (const RuleGroup::Part& part : group_.parts) {
      if (RuleOf(part) != kMixtureSum || !Involves(part)) continue;
      const int parameter = group_.space.ParameterOf(part.comparison.excess.inputs().front());
      names.push_back(absl::StrCat("the sum of 1 of the mixture ",
                                   Quoted(group_.space.parameters()[parameter].name)));
    }
    const std::string list = absl::StrJoin(names, " and ");
    const char* const within =
        is_due_to_grids_ ? " at the parameters' precision" : " within the parameters' bounds";
    if (verdict_ == Feasibility::kImpossible) {
      return absl::StrCat(list, " cannot be met", names.size() > 1 ? " together" : "", within);
    }
    return absl::StrCat("found no point that meets ", list, within,
                        "; if you know one, give it as the parameters' first guess");
  }

 private:
  static std::string Quoted(const std::string& text) {
    if (text.size() <= kMaxQuotedBytes) return absl::StrCat("\"", text, "\"");
    size_t end = kMaxQuotedBytes;
    while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;  // Inside a character.
    return absl::StrCat("\"", text.substr(0, end), "...\"");
  }

  int RuleOf(const RuleGroup::Part& part) const {
    return group_.space.rules().parts()[part.index].rule;
  }

  // Whether the conflict is the mixture's alone, or a rule of it reads one of the shares.
  bool Involves(const RuleGroup::Part& sum) const {
    return rules_.empty() || std::ranges::any_of(sum.members, [&](int member) {
             return std::ranges::any_of(group_.members[member].uses, [&](RuleGroup::Use use) {
               return std::ranges::binary_search(rules_, RuleOf(group_.parts[use.part]));
             });
           });
  }

  Feasibility DecideOn(const std::vector<int>& rules, const RoundingGrids& grids) const {
    std::vector<int> parts;
    for (const RuleGroup::Part& part : group_.parts) {
      if (RuleOf(part) == kMixtureSum || std::ranges::binary_search(rules, RuleOf(part))) {
        parts.push_back(part.index);
      }
    }
    Point point = start_;
    return Decide(RuleGroup::Of(group_.space, grids, parts), point);
  }

  const RuleGroup& group_;
  const Point& start_;
  Feasibility verdict_;
  std::vector<int> rules_;  // In rising order.
  bool is_due_to_grids_ = false;
};

}  // namespace

absl::Status FindFirstPoint(const RuleGroup& group, const RoundingGrids& grids, Point& point) {
  const Feasibility verdict = Decide(group, point);
  if (verdict == Feasibility::kMet) return absl::OkStatus();
  Conflict conflict(group, point, verdict);
  conflict.Shrink(grids);
  return FieldError("rules", conflict.Explain());
}

}  // namespace natgrad

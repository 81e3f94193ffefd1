#include "cli/text/limit_text.h"

#include <cmath>
#include <iostream>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/field_error.h"

namespace natgrad::cli {
namespace {

// The excess as a percentage of the limit. Unset if the limit is zero, or from 900% on, where the
// excess itself is easier to read.
std::optional<std::string> PercentMissed(const v1::Limit& limit) {
  if (limit.excess() >= 9 * std::abs(limit.limit())) return std::nullopt;
  return absl::StrFormat("%.3g%%", 100 * (limit.excess() / std::abs(limit.limit())));
}

std::string ExcessText(const v1::Limit& limit) { return absl::StrFormat("%.3g", limit.excess()); }

std::string LimitRemark(const v1::Limit& limit) {
  if (limit.kind() == v1::LIMIT_KIND_BOUND) return "a bound";
  if (!limit.has_excess()) return "";
  const std::optional<std::string> percent = PercentMissed(limit);
  return absl::StrCat("misses by ", ExcessText(limit), percent ? " (" + *percent + ")" : "");
}

std::string RoomInRule(const v1::Limit& rule) {
  // A relative gap below this is left by the arithmetic, as in 0.1 + 0.2 <= 0.3.
  constexpr double kRoundingError = 1e-12;
  double room = rule.upper() ? rule.limit() - rule.value() : rule.value() - rule.limit();
  if (std::abs(room) <= kRoundingError * std::abs(rule.limit())) room = 0;
  return room < 0 ? absl::StrFormat("is missed by %.3g", -room)
                  : absl::StrFormat("has %.3g to spare", room);
}

}  // namespace

double TidiedAtBound(double value, double bound) {
  // exp(log(x)) is off by about |log(x)| times 1e-16, so this covers bounds from 1e-30 to 1e30.
  constexpr double kRounding = 1e-14;
  return std::isfinite(bound) && std::abs(value - bound) <= kRounding * std::abs(bound) ? bound
                                                                                        : value;
}

std::string NearestText(const v1::Progress& progress) {
  if (progress.nearest_trial_id() == 0) return "";
  const v1::Limit& worst = progress.worst_limit();
  const int others = progress.broken_limits() - 1;
  return absl::StrCat("trial ", progress.nearest_trial_id(), " misses ", Printable(worst.name()),
                      " by ", PercentMissed(worst).value_or(ExcessText(worst)),
                      others > 0 ? absl::StrCat(", +", others, " more") : "");
}

bool HasLimitsToShow(const v1::Session& session) { return session.progress().front_size() == 0; }

std::string LimitsTitle(const v1::Session& session) {
  const bool noisy = session.spec().noisy();
  if (!session.has_nearest_trial()) {
    return absl::StrCat("limits and bounds that may bind (",
                        noisy ? "one draw at the best point" : "the best trial", " is within 1%)");
  }
  const int count = session.limits_size() + session.omitted_limits();
  return absl::StrCat("the nearest is trial ", session.nearest_trial().id(), ", which breaks ",
                      count, count == 1 ? " limit" : " limits", noisy ? " in this one draw" : "");
}

Rows LimitRows(const v1::Session& session) {
  Rows rows;
  for (const v1::Limit& limit : session.limits()) {
    if (limit.kind() == v1::LIMIT_KIND_RULE) {
      rows.push_back({limit.name(), RoomInRule(limit), "a rule"});
      continue;
    }
    const bool is_bound = limit.kind() == v1::LIMIT_KIND_BOUND && !limit.has_excess();
    // Every digit is printed, so that a value just beyond its limit never reads as the limit.
    rows.push_back(
        {absl::StrCat(limit.name(), limit.upper() ? " <= " : " >= ", NumberText(limit.limit())),
         "is " +
             NumberText(is_bound ? TidiedAtBound(limit.value(), limit.limit()) : limit.value())});
    if (const std::string remark = LimitRemark(limit); !remark.empty()) {
      rows.back().push_back(remark);
    }
  }
  return rows;
}

void PrintLimits(const v1::Session& session) {
  if (!HasLimitsToShow(session)) return;
  if (!session.limits().empty()) {
    std::cout << '\n' << LimitsTitle(session) << '\n';
    PrintTable(LimitRows(session), "  ");
    if (session.omitted_limits() > 0) std::cout << "  (" << session.omitted_limits() << " more)\n";
  } else if (session.has_best_trial() && (!session.spec().constraints().empty() ||
                                          !session.best_trial().constraints().empty())) {
    std::cout << "\nthe best trial is not within 1% of any limit or bound\n";
  }
}

}  // namespace natgrad::cli

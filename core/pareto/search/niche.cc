#include "core/pareto/search/niche.h"

#include <algorithm>
#include <cmath>

namespace natgrad::como {
namespace {

// These are heuristics, which are not tuned.
//
// At an end, the weight of the other objectives, and of their excess over the thresholds.
constexpr double kTieWeight = 1e-3;
constexpr double kExcessWeight = 10;
// A niche is outdated when a unit has changed by this factor, or the corner has moved by this share
// of the width.
constexpr double kOutdatedUnitFactor = 2;
constexpr double kOutdatedCornerShare = 0.5;

}  // namespace

Niche::Niche(const Aim& aim, const FrontArchive& archive)
    : aim_(aim), scale_(archive.scale()), corner_(archive.objectives(), ObjectiveScale::kFarthest) {
  if (archive.focused() && aim.kind == Aim::Kind::kObjective) aim_.kind = Aim::Kind::kEnd;
  if (archive.focused() && aim.kind == Aim::Kind::kThresholds) aim_.kind = Aim::Kind::kInterior;
  const double rise = aim_.kind == Aim::Kind::kInterior ? archive.Lead(aim.place) + aim.width : 0;
  for (int k = 0; k < archive.objectives(); ++k) {
    if (aim_.kind == Aim::Kind::kInterior) corner_[k] = aim.place[k] + rise;
    if (archive.focused() || aim_.kind == Aim::Kind::kThresholds) {
      corner_[k] = std::min(corner_[k], archive.scaled_threshold(k));
    }
  }
}

double Niche::Value(const Outcome& outcome) const {
  if (aim_.kind == Aim::Kind::kObjective) return ObjectiveOf(outcome, aim_.objective);
  return aim_.kind == Aim::Kind::kEnd ? EndValue(outcome) : BoxValue(outcome);
}

int Niche::BestMember(const FrontArchive& archive) const {
  int best = 0;
  double least = kInfinity;
  for (int i = 0; i < archive.size(); ++i) {
    const double value = Value(archive.outcome(i));
    if (value >= least) continue;
    least = value;
    best = i;
  }
  return best;
}

double Niche::Length(double difference, const ObjectiveScale& scale) const {
  const int k = aim_.objective;
  if (aim_.kind == Aim::Kind::kObjective) return difference / 2 / scale.half_units[k];
  return difference * (scale_.half_units[k] / scale.half_units[k]);
}

bool Niche::IsOutdatedBy(const Niche& newer) const {
  if (aim_.kind != newer.aim_.kind) return true;
  if (aim_.kind == Aim::Kind::kObjective || aim_.kind == Aim::Kind::kThresholds) return false;
  for (int k = 0; k < scale_.size(); ++k) {
    const double factor = newer.scale_.half_units[k] / scale_.half_units[k];
    if (factor > kOutdatedUnitFactor || factor * kOutdatedUnitFactor < 1) return true;
    const double corner = scale_.Scaled(k, newer.scale_.origins[k]) + factor * newer.corner_[k];
    if (aim_.kind == Aim::Kind::kInterior &&
        std::abs(corner - corner_[k]) > kOutdatedCornerShare * aim_.width) {
      return true;
    }
  }
  return false;
}

double Niche::EndValue(const Outcome& outcome) const {
  double value = 0;
  for (int k = 0; k < scale_.size(); ++k) {
    const double scaled = scale_.Scaled(k, outcome);
    value += k == aim_.objective
                 ? scaled
                 : kTieWeight * scaled + kExcessWeight * std::max(scaled - corner_[k], 0.0);
  }
  return value;
}

// The volume is given as the edge of a cube, which ranks alike and is a length as the distance is.
double Niche::BoxValue(const Outcome& outcome) const {
  double volume = 1;
  double squared_distance = 0;
  for (int k = 0; k < scale_.size(); ++k) {
    const double edge = corner_[k] - scale_.Scaled(k, outcome);
    volume *= std::max(edge, 0.0);
    if (edge < 0) squared_distance += edge * edge;
  }
  if (squared_distance > 0) return std::sqrt(squared_distance);
  // Any result within the thresholds is as good as another, since the niche then changes.
  if (aim_.kind == Aim::Kind::kThresholds) return 0;
  return scale_.size() == 2 ? -std::sqrt(volume) : -std::pow(volume, 1.0 / scale_.size());
}

}  // namespace natgrad::como

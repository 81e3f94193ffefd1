// What an analysis of importance finds. proto/natgrad/v1/importance.proto describes each field.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace natgrad::importance {

struct Refusal {
  enum class Kind : uint8_t { kTooFewResults, kPoorModel, kConstant, kUnsuitedSpace };

  Kind kind = Kind::kTooFewResults;
  std::string message;
};

struct Axis {
  int position = 0;  // Of its variable in a point.
  std::vector<double> values;
};

struct Effect {
  std::string name;
  double main = 0;
  double total = 0;
  double total_error = 0;
  std::optional<Axis> axis = {};
  std::vector<double> means = {};
};

struct RegionEffects {
  std::optional<Refusal> refusal = {};
  std::optional<double> quality = {};
  int results_used = 0;
  std::vector<Effect> effects = {};
  double deviation = 0;
};

struct LeewayEnd {
  enum class Cause : uint8_t { kLimit, kRule, kBound, kUnknown };

  double value = 0;
  Cause cause = Cause::kBound;
  std::string limit = {};
};

struct Leeway {
  int position = 0;  // Of its variable in a point.
  double value = 0;
  LeewayEnd lower;
  LeewayEnd upper;
};

struct Contour {
  Axis x;
  Axis y;
  std::vector<double> values = {};
  std::vector<double> deviations = {};
  std::vector<bool> feasible = {};
};

struct Findings {
  RegionEffects whole = {};
  RegionEffects near = {};
  std::vector<Leeway> leeways = {};
  std::string leeway_refusal = {};
};

}  // namespace natgrad::importance

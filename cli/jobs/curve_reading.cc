#include "cli/jobs/curve_reading.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {
namespace {

// A curve ends far from the objective if they differ by this share of the larger one. Not tuned: it
// lets a curve pass that is printed only every few iterations.
constexpr double kFarShare = 0.25;

bool EndsNear(double last, double objective) {
  return std::isfinite(last) &&
         std::abs(last - objective) <= kFarShare * std::max(std::abs(last), std::abs(objective));
}

}  // namespace

std::string CurveReadingText(const worker::CurveReading& curve) {
  const worker::CurveTally& tally = curve.tally;
  const auto text = [](const worker::CurvePoint& point) {
    return absl::StrCat(NumberText(point.value), " at step ", NumberText(point.step));
  };
  if (tally.measurements == 0) return "no measurement";
  if (tally.measurements == 1) return "1 measurement, " + text(tally.last);
  return absl::StrCat(tally.measurements, " measurements, from ", text(tally.first), " to ",
                      text(tally.last));
}

void NoteCurveTrouble(const worker::CurveReading& curve, double objective) {
  const worker::CurveTally& tally = curve.tally;
  if (tally.measurements == 0) {
    return Note("simulator.progress found no measurement: " + curve.why_empty);
  }
  if (tally.unreadable > 0) {
    Note(absl::StrCat("simulator.progress passed over ", tally.unreadable,
                      " that it could not read; in the first, ", tally.flaw));
  }
  if (tally.not_rising > 0) {
    Note(absl::StrCat("simulator.progress passed over ", tally.not_rising,
                      " whose step was not above the one before"));
  }
  if (!EndsNear(tally.last.value, objective)) {
    Note(absl::StrCat("the last measurement is ", NumberText(tally.last.value),
                      ", but the objective is ", NumberText(objective),
                      ".\nsimulator.progress must follow the objective itself, in its units and "
                      "with its sign, and not a residual."));
  }
  if (curve.came_at_once) {
    Note(
        "the measurements came all at once, near the end of the run, when a stop would save "
        "nothing."
        "\nThe simulator probably buffers its output. Make it flush each line: use `python3 -u`, "
        "start\nthe command with `stdbuf -oL`, or set GFORTRAN_UNBUFFERED_ALL=y. For a file, flush "
        "it in the code.");
  }
}

}  // namespace natgrad::cli

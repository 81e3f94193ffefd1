// Reads `progress`, which says where a running simulation shows its measurements.
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {
namespace {

std::string ReadProgressHeading(const Entry& entry) {
  std::string heading = entry.Text();
  if (heading.empty()) entry.Fail("must be the heading of a column");
  return heading;
}

ProgressSource ReadProgressSource(const Entry& entry) {
  if (entry.type() != Entry::Type::kTable) return {Checked(entry, ProgressPattern::Create)};
  entry.Allow({"pattern", "column", "step", "file"});
  const Entry pattern = entry["pattern"];
  const Entry column = entry["column"];
  const Entry step = entry["step"];
  ProgressSource source{.file = ReadOutputFile(entry["file"])};
  if (static_cast<bool>(pattern) == static_cast<bool>(column)) {
    entry.Fail("needs either pattern or column");
  } else if (pattern) {
    if (step) step.Fail("goes with `column`; a pattern has a group for the step");
    source.place = Checked(pattern, ProgressPattern::Create);
  } else {
    ProgressColumns columns{.value = ReadProgressHeading(column)};
    if (step) columns.step = ReadProgressHeading(step);
    if (columns.step == columns.value) step.Fail("must be another column than the value's");
    source.place = columns;
  }
  return source;
}

}  // namespace

std::optional<ProgressSource> ReadProgress(const Entry& root) {
  if (const Entry entry = root["simulator"]["progress"]) return ReadProgressSource(entry);
  if (const Entry stop_early = root["search"]["stop_early"]; stop_early && stop_early.Boolean()) {
    stop_early.Fail(
        "needs `progress` in [simulator], which says where a running simulation shows its "
        R"(objective, as in progress = 'iter (\d+) drag (\S+)')");
  }
  return std::nullopt;
}

}  // namespace natgrad::worker

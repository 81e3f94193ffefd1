// Turns a simulation's growing output into measurements with rising steps.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "client/worker/progress/growing_table.h"
#include "client/worker/progress/progress_source.h"

namespace natgrad::worker {

// A longer line is passed over.
inline constexpr size_t kMaxProgressLineBytes = 1 << 20;

struct CurvePoint {
  double step = 0;
  double value = 0;
};

// What has been read of a curve.
struct CurveTally {
  int64_t measurements = 0;
  CurvePoint first;
  CurvePoint last;
  // The matches or rows that were passed over, for a step that did not rise or for a bad number.
  int64_t not_rising = 0;
  int64_t unreadable = 0;
  // What was wrong with the first unreadable one.
  std::string flaw;
};

// Reads whole lines only, so the measurements do not depend on how the text is cut into pieces. Its
// memory does not grow with the text.
class CurveReader {
 public:
  // `source` must outlive the reader.
  CurveReader(const ProgressSource& source, std::function<void(CurvePoint)> on_measurement);

  void Consume(absl::string_view piece);
  // Takes the beginning of text that an earlier run wrote. It may hold a table's header, but no
  // measurement.
  void ConsumeEarlier(absl::string_view beginning);
  // Takes a last line that has no line end. That line is whole only if its writer ended by itself.
  void EndLine() { Consume("\n"); }
  // Says that the text starts again. The steps must still rise above the earlier ones.
  void Rewind();

  const CurveTally& tally() const { return tally_; }
  // The cause, for a tally without measurements.
  std::string WhyEmpty() const;

 private:
  void Scan(absl::string_view lines, MeasurementVisitor visit);
  void Take(const PrintedMeasurement& printed);

  const ProgressSource& source_;
  const std::function<void(CurvePoint)> on_measurement_;
  std::optional<GrowingTable> table_;
  // The text since the last line end, up to just over the limit.
  std::string open_line_;
  // The matches or rows since the start of the text.
  int64_t count_ = 0;
  CurveTally tally_;
};

}  // namespace natgrad::worker

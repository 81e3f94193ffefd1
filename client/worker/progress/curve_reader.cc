#include "client/worker/progress/curve_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/worker/output/printed_text.h"

namespace natgrad::worker {
namespace {

constexpr char kLineEnds[] = "\r\n";

}  // namespace

CurveReader::CurveReader(const ProgressSource& source,
                         std::function<void(CurvePoint)> on_measurement)
    : source_(source), on_measurement_(std::move(on_measurement)) {
  Rewind();
}

void CurveReader::Rewind() {
  open_line_.clear();
  count_ = 0;
  if (const auto* columns = std::get_if<ProgressColumns>(&source_.place)) table_.emplace(*columns);
}

void CurveReader::Consume(absl::string_view piece) {
  // With pieces no longer than the limit, only the open line can exceed it.
  for (; piece.size() > kMaxProgressLineBytes; piece.remove_prefix(kMaxProgressLineBytes)) {
    Consume(piece.substr(0, kMaxProgressLineBytes));
  }
  const size_t first_end = std::min(piece.find_first_of(kLineEnds), piece.size());
  open_line_.append(piece.data(),
                    std::min(first_end, kMaxProgressLineBytes + 1 - open_line_.size()));
  if (first_end == piece.size()) return;
  if (open_line_.size() > kMaxProgressLineBytes) open_line_.clear();
  const size_t rest = piece.find_last_of(kLineEnds) + 1;
  open_line_.append(piece.data() + first_end, rest - first_end);
  Scan(open_line_, [this](const PrintedMeasurement& printed) { Take(printed); });
  open_line_ = std::string(piece.substr(rest));
}

void CurveReader::ConsumeEarlier(absl::string_view beginning) {
  Scan(absl::StrCat(beginning, "\n"), [](const PrintedMeasurement&) {});
}

void CurveReader::Scan(absl::string_view lines, MeasurementVisitor visit) {
  const std::string text = PrintedText({.text = std::string(lines)});
  if (table_) return table_->Scan(text, visit);
  std::get<ProgressPattern>(source_.place).Scan(text, visit);
}

void CurveReader::Take(const PrintedMeasurement& printed) {
  absl::StatusOr<double> step = printed.step.value_or(static_cast<double>(++count_));
  if (step.ok() && !(std::isfinite(*step) && *step >= 0)) {
    step = absl::InvalidArgumentError(
        absl::StrCat("the step is ", *step, ", but must be finite and at least 0"));
  }
  if (!step.ok() || !printed.value.ok()) {
    if (tally_.unreadable++ > 0) return;
    tally_.flaw = std::string((step.ok() ? printed.value : step).status().message());
    return;
  }
  if (tally_.measurements > 0 && *step <= tally_.last.step) {
    ++tally_.not_rising;
    return;
  }
  tally_.last = {*step, *printed.value};
  if (tally_.measurements++ == 0) tally_.first = tally_.last;
  on_measurement_(tally_.last);
}

std::string CurveReader::WhyEmpty() const {
  if (tally_.unreadable > 0) return tally_.flaw;
  if (!table_) {
    return absl::StrCat("no line matches '", std::get<ProgressPattern>(source_.place).text(), "'");
  }
  if (!table_->header_status().ok()) return std::string(table_->header_status().message());
  return "the table has no new row with a number";
}

}  // namespace natgrad::worker

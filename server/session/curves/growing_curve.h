// Decides which of a running trial's measurements are stored, and packs them into rows.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/stopping/referee.h"
#include "server/records/records.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// The end of one curve: its last measurement, and the kept ones that do not yet fill a row. Neither
// its size nor the cost of a call grows with the curve.
//
// The first 256 measurements are kept. A later one is kept if the curve has grown by a 64th of its
// span since the last kept one. That depends on the kept ones alone, so every server decides alike,
// and a curve that is exported and imported loses nothing more.
class GrowingCurve {
 public:
  explicit GrowingCurve(int64_t trial_id) : trial_id_(trial_id) {}

  const std::optional<stopping::Measurement>& last() const { return last_; }

  // Makes the measurement the last, unless its step is not above the last one's. Returns which.
  bool Advance(stopping::Measurement measurement);

  // Keeps the last measurement if one is due. Appends the row to `rows` if that fills it.
  void KeepLastIfDue(std::vector<MeasurementRow>& rows);
  // Appends the unfinished row to `rows`, if it has grown since the last call.
  void Flush(std::vector<MeasurementRow>& rows);

  // The place of the first row that is not full.
  int64_t open_place() const;
  // Takes in the stored measurements from open_place() on, without making any of them the last.
  void Restore(const storage::Curve& stored);

 private:
  bool IsDue(double step) const;
  void Keep(stopping::Measurement measurement);

  int64_t trial_id_;
  std::optional<stopping::Measurement> last_;
  int kept_ = 0;
  double first_step_ = 0;
  double last_kept_step_ = 0;
  storage::Curve row_;  // The last row, which may be full.
  bool row_has_grown_ = false;
};

}  // namespace natgrad::server

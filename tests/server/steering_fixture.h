#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/server/service_fixture.h"

namespace natgrad::server {

// Adds the calls with which a user steers the session "s". Its space is kPlane, unless a test makes
// its own designs.
class SteeringTest : public ServiceTest {
 protected:
  // Returns a design, or the start of an imported trial, at the point (x, y).
  static std::string ParamsAt(double x, double y) {
    return absl::StrCat("params { key: 'x' value { array { values: [", x, ", ", y, "] } } } ");
  }
  static std::string DesignAt(double x, double y) {
    return absl::StrCat("designs { ", ParamsAt(x, y), "} ");
  }
  static std::string PointOf(const v1::Trial& trial) {
    return trial.params().at("x").ShortDebugString();
  }

  absl::StatusOr<v1::EnqueueTrialsResponse> TryEnqueue(const std::string& fields) {
    return service_->EnqueueTrials(Text{"session_id: 's' " + fields});
  }
  v1::EnqueueTrialsResponse Enqueue(const std::string& fields) {
    return Unwrap(TryEnqueue(fields));
  }

  absl::StatusOr<v1::RetractTrialsResponse> TryRetract(const std::string& fields) {
    return service_->RetractTrials(Text{"session_id: 's' " + fields});
  }
  v1::RetractTrialsResponse Retract(int64_t id) {
    return Unwrap(TryRetract(absl::StrCat("trial_ids: ", id, " reason: 'bad mesh'")));
  }

  // Asks for one trial after another, and tells these results.
  void TellInTurn(const std::vector<std::string>& results) {
    for (const std::string& result : results) Tell(AskOne().id(), result);
  }

  void DeleteSession() { ASSERT_THAT(service_->DeleteSession(Text{"session_id: 's'"}), IsOk()); }
};

}  // namespace natgrad::server

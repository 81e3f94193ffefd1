// Turns an ExportTrials request into the stream of messages that answers it.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/export.pb.h"
#include "natgrad/v1/session.pb.h"
#include "server/export/trial_selection.h"
#include "server/store/store.h"

namespace natgrad::server {

// A CSV or JSON Lines file of some of a session's trials. The file is never held in memory: it is
// sent piece by piece as its lines are made.
class TrialFile {
 public:
  using Send = std::function<absl::Status(const v1::ExportTrialsResponse&)>;

  // Checks the request, and reads no trial yet. The trials are read more than once, so the store
  // must not change. It must outlive the file. For `front_only`, `front_ids` are the members.
  static absl::StatusOr<TrialFile> Open(StoreReader& frozen_store, const std::string& project,
                                        const v1::ExportTrialsRequest& request,
                                        const std::vector<int64_t>& front_ids);

  // Stops at the first error of `send`.
  absl::Status Write(const Send& send) const;

 private:
  class Output;
  using LineOfTrial = std::function<absl::StatusOr<std::string>(const v1::Trial&)>;

  TrialFile(v1::ExportTrialsRequest request, v1::Spec spec, TrialSelection trials)
      : request_(std::move(request)), spec_(std::move(spec)), trials_(std::move(trials)) {}

  absl::Status WriteCsv(Output& output) const;
  absl::Status WriteJsonLines(Output& output) const;
  absl::Status WriteLines(const LineOfTrial& line_of, Output& output) const;

  v1::ExportTrialsRequest request_;
  v1::Spec spec_;
  TrialSelection trials_;
};

}  // namespace natgrad::server

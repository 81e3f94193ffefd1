// Keeps the results of two different simulators out of one session. The method is described in
// docs/internals/change-detection.md.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/worker/function/comparison.h"
#include "client/worker/function/fingerprint.h"

namespace natgrad::worker {

// Checks around each simulation that the simulator is still the session's. Thread-safe.
//
// Session.function has the digests of the simulator that gave the stored results. When this
// worker's digests differ, at its start or after an edit, stored trials are evaluated again. If
// their results are the same, the new digests are recorded; if not, the error is INVALID_ARGUMENT.
// Until a session has a value there is nothing to protect, and any simulator may take it over.
class FunctionGuard {
 public:
  using Notify = std::function<void(const std::string&)>;

  FunctionGuard(const client::Session& session, const Simulator& simulator,
                const EvaluatorOptions& options, Notify notify, const Event& stop);

  // Makes the first check. `slots` is the number of simulations that may run at a time, and
  // `pending` has the digests of those that an earlier worker started.
  absl::Status Start(int slots, const std::vector<Digests>& pending);
  // Whether that version of the simulator is known to give the session's results.
  bool Accepts(const Digests& digests);
  // The same for the version that has the files under `copies` in place of the present ones.
  bool AcceptsCopies(const std::filesystem::path& copies) {
    return Accepts(fingerprint_.TakeWithCopies(copies));
  }
  // Whether the session has values against which an edit can be checked.
  bool CanCheckEdits();
  // Whether an edit has been found to change the results.
  bool HasRefusedEdit();
  // See Fingerprint.
  std::optional<absl::Time> TimeOfEdit(const Digests& earlier) {
    return fingerprint_.TimeOfEdit(earlier);
  }

  // Returns the digests with which a simulation starts. Waits while trials are being evaluated
  // again.
  absl::StatusOr<Digests> BeforeSimulation();
  // These two never wait for the server.
  Digests CurrentDigests() { return fingerprint_.Take(); }
  bool IsUnchangedSince(const Digests& before);
  // Whether the result may be sent to the server. If not, its trial must be evaluated again.
  // `before` comes from BeforeSimulation.
  absl::StatusOr<bool> Admits(const v1::Trial& trial, const v1::Result& result, Digests before);

 private:
  // The caller of each of these must hold mutex_.
  bool IsAccepted(const Digests& digests);
  absl::StatusOr<v1::Session> ReadSession();
  absl::Status Reconcile(const v1::Session& state, bool in_parallel);
  absl::Status RequireSameResults(const v1::Session& state, bool in_parallel);
  absl::Status JudgeEditBeforeAnyValue(const v1::Trial& trial, const v1::Result& result,
                                       const Digests& before);
  Digests TakeAfterRepeat(const Digests& before);

  const client::Session& session_;
  const Notify notify_;
  const Comparison comparison_;
  Fingerprint fingerprint_;

  std::mutex mutex_;
  // All guarded by mutex_.
  // The versions of the simulator that are known to give the same results.
  std::vector<Digests> accepted_;
  // Whether the session has values from an accepted version, so that no other simulator can take
  // the session over.
  bool settled_ = false;
  // Whether files appeared since the session's digests were stored. The first result then updates
  // those digests.
  bool has_new_files_ = false;
  // The error of a failed check. It is kept so that other slots do not repeat the check.
  absl::Status refusal_;
};

}  // namespace natgrad::worker

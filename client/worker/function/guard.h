#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/worker/function/comparison.h"
#include "client/worker/function/fingerprint.h"

namespace natgrad::worker {

// Keeps the results of two different simulators out of one session. Thread-safe.
//
// Session.function has the digests of the simulator that gave the stored results. When this
// worker's digests differ, at its start or after an edit, stored trials are evaluated again. If
// they give the same, the new digests are recorded; if not, the error is INVALID_ARGUMENT. Until a
// session has a value there is nothing to protect, and any simulator may take it over.
class FunctionGuard {
 public:
  using Say = std::function<void(const std::string&)>;

  FunctionGuard(const client::Session& session, const Simulator& simulator,
                const EvaluatorOptions& options, Say say, const Event& stop);

  // `slots` is the number of simulations that may run at a time.
  absl::Status Start(int slots);

  // The digests with which a simulation starts. Waits while trials are being evaluated again.
  absl::StatusOr<Digests> BeforeSimulation();
  // These two never wait for the server.
  Digests CurrentDigests() { return fingerprint_.Take(); }
  bool IsUnchangedSince(const Digests& before);
  // Whether the result may be told. If not, its trial must be evaluated again.
  absl::StatusOr<bool> Admits(const v1::Trial& trial, const v1::Result& result, Digests before);

 private:
  // All of these need mutex_.
  bool IsAccepted(const Digests& digests);
  absl::StatusOr<v1::Session> ReadSession();
  absl::Status Reconcile(const v1::Session& state, bool in_parallel);
  absl::Status RequireSameResults(const v1::Session& state, bool in_parallel);
  absl::Status JudgeEditBeforeAnyValue(const v1::Trial& trial, const v1::Result& result,
                                       const Digests& before);
  Digests TakeAfterRepeat(const Digests& before);

  const client::Session& session_;
  const Say say_;
  const Comparison comparison_;
  Fingerprint fingerprint_;

  std::mutex mutex_;
  // All guarded by mutex_.
  // The versions of the simulator that are known to give the same results.
  std::vector<Digests> accepted_;
  // Whether the session has values from one of those, so that no other worker can take it over.
  bool settled_ = false;
  // Whether the session has yet to hear which new files the simulator goes on writing.
  bool has_new_files_ = false;
  // Kept, so that each slot does not pay for the same finding.
  absl::Status refusal_;
};

}  // namespace natgrad::worker

// Serves GetImportance from the store alone, so it takes no session's lock.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "natgrad/v1/importance.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

// Keeps the latest fitted models, and limits how many are fitted at once. Safe for concurrent use.
class ImportanceReader {
 public:
  ImportanceReader();
  ~ImportanceReader();

  // Answers for the session in `row`, and checks every field of the request but `session_id`. Time
  // and memory do not grow with the number of trials. If other calls keep it waiting for some
  // seconds, it returns RESOURCE_EXHAUSTED with a retry hint.
  absl::StatusOr<v1::Importance> Read(StoreReader& store, const SessionRow& row,
                                      const v1::GetImportanceRequest& request);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace natgrad::server

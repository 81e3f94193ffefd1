// Serves GetFront. Only the copy of the front is made under the session's lock.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "natgrad/v1/front.pb.h"
#include "server/query/front/held_fronts.h"
#include "server/store/store.h"

namespace natgrad::server {

// The later pages of a front come from the copy that its first page came from. If this server does
// not hold that copy, a page continues the present front behind the last member that was sent. Safe
// for concurrent use.
class FrontReader {
 public:
  // Copies the front of the session with this uid, and returns once all its trials are stored.
  using CopyFront = std::function<absl::StatusOr<FrontCopy>(const std::string& uid)>;

  // Answers for the session in `row`, and checks every field of the request but `session_id`.
  absl::StatusOr<v1::Front> Read(StoreReader& store, const SessionRow& row,
                                 const v1::GetFrontRequest& request, const CopyFront& copy_front);

 private:
  HeldFronts held_;
};

}  // namespace natgrad::server

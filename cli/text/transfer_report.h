// Prints what `natgrad import` or `natgrad fork` did with the trials that it was given.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "natgrad/v1/session.pb.h"

namespace natgrad::cli {

struct TransferReport {
  // The trials that were left out for one cause.
  struct LeftOut {
    int64_t count = 0;
    std::string cause;
    std::string example;
  };

  int64_t added = 0;
  int64_t already_there = 0;
  // The session's trials that an imported file has retracted.
  int64_t retracted = 0;
  // The designs without a result that a fork has queued in the new session.
  int64_t enqueued = 0;
  std::vector<LeftOut> left_out;
  // The session that received the trials, as it stands afterwards.
  v1::Session session;
};

void PrintTransferReport(const TransferReport& report, bool json);

}  // namespace natgrad::cli

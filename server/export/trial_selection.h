// Reads the trials that a filter, an order and a limit select, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "absl/status/statusor.h"
#include "natgrad/v1/export.pb.h"
#include "server/query/listing/trial_filter.h"
#include "server/query/listing/trial_order.h"
#include "server/records/history.h"
#include "server/store/store.h"

namespace natgrad::server {

// Some of one session's trials, in an order. For any order but by id, a round reads all trials,
// keeps only the first sort keys that fit in memory, and then fetches the trials of those keys. The
// next round goes on after the last key.
class TrialSelection {
 public:
  // The keys of more than a million trials, if they are numbers, so most sessions take one round.
  static constexpr size_t kDefaultSortBytes = size_t{72} << 20U;

  // An error of either function ends the visit.
  struct Visitor {
    // The trial comes without its residuals.
    std::function<absl::Status(v1::Trial)> visit;
    // Called after each read of the store, also if that gave nothing to visit.
    std::function<absl::Status()> keep_alive;
  };

  // Takes the request's `filter`, `order_by` and `limit`. The store must not change, and must
  // outlive the selection.
  static absl::StatusOr<TrialSelection> Create(StoreReader& frozen_store, const SessionRow& session,
                                               const v1::Spec& spec,
                                               const v1::ExportTrialsRequest& request,
                                               size_t sort_bytes = kDefaultSortBytes);

  // Leaves out the trials that fail the test.
  void Require(TrialTest test) { filter_.Require(std::move(test)); }

  absl::Status VisitInOrder(const Visitor& visitor) const;

  // Visits the same trials, and sorts them only if the limit requires it.
  absl::Status VisitInAnyOrder(const Visitor& visitor) const;

  History history() const { return {*store_, session_}; }

 private:
  struct Round;

  TrialSelection(StoreReader& store, SessionKey session, TrialFilter filter, TrialOrder order,
                 std::optional<int64_t> limit, size_t sort_bytes)
      : store_(&store),
        session_(session),
        filter_(std::move(filter)),
        order_(std::move(order)),
        limit_(limit),
        sort_bytes_(sort_bytes) {}

  // Visits up to `count` trials that match the filter, by id.
  absl::Status Scan(bool descending, int64_t count, const Visitor& visitor) const;

  // The first keys after `after`, up to `count` of them.
  absl::StatusOr<Round> SortRound(const std::optional<SortKey>& after, int64_t count,
                                  const Visitor& visitor) const;
  absl::Status FetchRound(const Round& round, const Visitor& visitor) const;

  StoreReader* store_;
  SessionKey session_;
  TrialFilter filter_;
  TrialOrder order_;
  std::optional<int64_t> limit_;
  size_t sort_bytes_;
};

}  // namespace natgrad::server

// Shows a copy of a front in the API's terms: in the user's own signs, and with its stored trials.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "core/pareto/front_keeper.h"
#include "natgrad/v1/front.pb.h"
#include "server/records/history.h"
#include "server/spec/goal.h"

namespace natgrad::server {

// All that the view is made from must outlive it, and the members' trials must be stored.
class FrontView {
 public:
  FrontView(const Goal& goal, const FrontCopy& front, History history)
      : goal_(goal), front_(front), history_(history) {}

  // Adds the members from the position `first` on, as many as fit on the page.
  absl::Status AddMembersFrom(size_t first, PageLimit limit, v1::Front& page) const;

  // Adds as many members as fit on the page, from all over the front. The best member in each
  // objective is among them, if there is room.
  absl::Status AddSpreadMembers(PageLimit limit, v1::Front& page) const;

  // Adds the objectives, and the hypervolume with its growth.
  void AddSummary(v1::Front& page) const;

 private:
  // Adds the members at these positions, up to the first that would exceed `max_bytes`.
  absl::Status AddMembers(std::span<const size_t> positions, size_t max_bytes,
                          v1::Front& page) const;
  v1::FrontMember ViewMember(const FrontMember& member, v1::Trial trial) const;

  const Goal& goal_;
  const FrontCopy& front_;
  History history_;
};

}  // namespace natgrad::server

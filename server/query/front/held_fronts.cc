#include "server/query/front/held_fronts.h"

#include "absl/random/random.h"

namespace natgrad::server {

uint64_t HeldFronts::Hold(Front front) {
  const auto handle = absl::Uniform<uint64_t>(absl::BitGen());
  const std::lock_guard lock(mutex_);
  fronts_.emplace_back(handle, std::move(front));
  size_t members = 0;
  for (const auto& held : fronts_) members += held.second->members.size();
  while (fronts_.size() > kMaxFronts || (members > kMaxMembers && fronts_.size() > 1)) {
    members -= fronts_.front().second->members.size();
    fronts_.pop_front();
  }
  return handle;
}

HeldFronts::Front HeldFronts::Find(uint64_t handle) const {
  const std::lock_guard lock(mutex_);
  for (const auto& held : fronts_) {
    if (held.first == handle) return held.second;
  }
  return nullptr;
}

void HeldFronts::Release(uint64_t handle) {
  const std::lock_guard lock(mutex_);
  std::erase_if(fronts_, [handle](const auto& held) { return held.first == handle; });
}

}  // namespace natgrad::server

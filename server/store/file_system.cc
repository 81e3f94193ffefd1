#include "server/store/file_system.h"

#include <mntent.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>

namespace natgrad::server {
namespace {

constexpr std::array<std::string_view, 16> kLocalFileSystems = {
    "bcachefs", "btrfs",   "ecryptfs", "exfat",  "ext2",  "ext3", "ext4", "f2fs",
    "ntfs3",    "overlay", "ramfs",    "rootfs", "tmpfs", "vfat", "xfs",  "zfs"};

Sharing SharingOfMount(const mntent& mount) {
  const std::string_view type = mount.mnt_type;
  if (std::ranges::count(kLocalFileSystems, type) > 0) return Sharing::kThisMachine;
  const auto has = [&mount](const char* option) { return hasmntopt(&mount, option) != nullptr; };
  const bool shared_locks = ((type == "nfs" || type == "nfs4") && has("local_lock=none")) ||
                            (type == "lustre" && has("flock")) || type == "gpfs" || type == "ceph";
  return shared_locks ? Sharing::kSharedWithLocks : Sharing::kSharedWithoutLocks;
}

bool LiesWithin(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

absl::StatusOr<Sharing> SharingOf(const std::filesystem::path& folder, const char* mount_table) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(folder, error);
  if (error) return absl::ErrnoToStatus(error.value(), folder.string() + " cannot be found");
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent(mount_table, "re"), endmntent);
  if (!table) return Sharing::kSharedWithoutLocks;

  // The folder is on the deepest mount above it. Of two mounts at one path, the later hides the
  // earlier.
  Sharing sharing = Sharing::kSharedWithoutLocks;
  size_t deepest = 0;
  mntent mount{};
  std::string line(size_t{1} << 16U, '\0');
  while (getmntent_r(table.get(), &mount, line.data(), line.size()) != nullptr) {
    const std::string_view place = mount.mnt_dir;
    if (place.size() < deepest || !LiesWithin(real, place)) continue;
    deepest = place.size();
    sharing = SharingOfMount(mount);
  }
  return sharing;
}

}  // namespace natgrad::server

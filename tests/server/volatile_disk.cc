#include "tests/server/volatile_disk.h"

#include <algorithm>

namespace natgrad::server {
namespace {

constexpr size_t kSectorBytes = 512;

sqlite3_vfs* SystemVfs() { return sqlite3_vfs_find(nullptr); }

}  // namespace

VolatileDisk::VolatileDisk() : vfs_(*SystemVfs()) {
  current_ = this;
  vfs_.zName = kName;
  vfs_.xOpen = Open;
  vfs_.xDelete = Delete;
  sqlite3_vfs_register(&vfs_, /*makeDflt=*/0);
}

VolatileDisk::~VolatileDisk() { sqlite3_vfs_unregister(&vfs_); }

void VolatileDisk::Edit::ApplyTo(std::string& contents) const {
  if (!bytes) return contents.resize(offset);
  contents.resize(std::max(contents.size(), offset + bytes->size()));
  contents.replace(offset, bytes->size(), *bytes);
}

VolatileDisk::Image VolatileDisk::Cut(double kept, std::mt19937& random) const {
  const std::lock_guard lock(mutex_);
  std::bernoulli_distribution arrives(kept);
  Image image;
  for (const auto& [name, file] : files_) {
    image[name] = file.synced;
    for (const Edit& edit : file.pending) {
      if (arrives(random)) edit.ApplyTo(image[name]);
    }
  }
  return image;
}

int VolatileDisk::Open(sqlite3_vfs* /*self*/, const char* path, sqlite3_file* file, int flags,
                       int* out) {
  const int code = SystemVfs()->xOpen(SystemVfs(), path, file, flags, out);
  if (code != SQLITE_OK || path == nullptr) return code;
  const std::lock_guard lock(current_->mutex_);
  Handle& handle = current_->handles_[file];
  handle = {std::filesystem::path(path).filename(), file->pMethods, *file->pMethods};
  handle.methods.xWrite = Write;
  handle.methods.xTruncate = Truncate;
  handle.methods.xSync = Sync;
  file->pMethods = &handle.methods;
  return SQLITE_OK;
}

int VolatileDisk::Delete(sqlite3_vfs* /*self*/, const char* path, int /*sync_folder*/) {
  const std::lock_guard lock(current_->mutex_);
  current_->files_.erase(std::filesystem::path(path).filename());
  current_->on_step();
  return SystemVfs()->xDelete(SystemVfs(), path, /*syncDir=*/0);
}

int VolatileDisk::Write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  const std::lock_guard lock(current_->mutex_);
  const Handle& handle = current_->handles_.at(file);
  std::string_view rest(static_cast<const char*>(bytes), size);
  for (size_t place = offset; !rest.empty();) {
    const std::string sector(rest.substr(0, kSectorBytes - place % kSectorBytes));
    current_->files_[handle.name].pending.push_back({place, sector});
    place += sector.size();
    rest.remove_prefix(sector.size());
  }
  current_->on_step();
  return handle.real->xWrite(file, bytes, size, offset);
}

int VolatileDisk::Truncate(sqlite3_file* file, sqlite3_int64 size) {
  const std::lock_guard lock(current_->mutex_);
  const Handle& handle = current_->handles_.at(file);
  current_->files_[handle.name].pending.push_back({.offset = static_cast<size_t>(size)});
  current_->on_step();
  return handle.real->xTruncate(file, size);
}

int VolatileDisk::Sync(sqlite3_file* file, int /*flags*/) {
  const std::lock_guard lock(current_->mutex_);
  if (current_->skipped_sync) return *current_->skipped_sync;
  File& state = current_->files_[current_->handles_.at(file).name];
  for (const Edit& edit : state.pending) edit.ApplyTo(state.synced);
  state.pending.clear();
  current_->on_step();
  return SQLITE_OK;
}

}  // namespace natgrad::server

#pragma once

#include <sqlite3.h>

#include <atomic>

namespace natgrad::server {

// The operating system's SQLite VFS, with syncs that are counted, and faults to switch on.
class FailingDisk {
 public:
  static constexpr char kName[] = "failing-disk";

  FailingDisk() : vfs_(*sqlite3_vfs_find(nullptr)) {
    fail_syncs = false;
    full = false;
    vfs_.zName = kName;
    vfs_.xOpen = Open;
    sqlite3_vfs_register(&vfs_, /*makeDflt=*/0);
  }
  FailingDisk(const FailingDisk&) = delete;
  FailingDisk& operator=(const FailingDisk&) = delete;
  ~FailingDisk() { sqlite3_vfs_unregister(&vfs_); }

  static inline std::atomic<bool> fail_syncs = false;
  static inline std::atomic<bool> full = false;
  static inline std::atomic<int> syncs = 0;

 private:
  // Commits go to the write-ahead log, so only its methods are replaced.
  static int Open(sqlite3_vfs* /*self*/, const char* name, sqlite3_file* file, int flags,
                  int* out_flags) {
    sqlite3_vfs* real = sqlite3_vfs_find(nullptr);
    const int code = real->xOpen(real, name, file, flags, out_flags);
    if (code != SQLITE_OK || (flags & SQLITE_OPEN_WAL) == 0) return code;
    static const sqlite3_io_methods* const real_methods = file->pMethods;
    static const sqlite3_io_methods methods = [] {
      sqlite3_io_methods replaced = *real_methods;
      replaced.xSync = [](sqlite3_file* log, int sync_flags) {
        ++syncs;
        return fail_syncs ? SQLITE_IOERR_FSYNC : real_methods->xSync(log, sync_flags);
      };
      replaced.xWrite = [](sqlite3_file* log, const void* bytes, int size, sqlite3_int64 offset) {
        if (!full) return real_methods->xWrite(log, bytes, size, offset);
        real_methods->xWrite(log, bytes, size / 2, offset);
        return SQLITE_FULL;
      };
      return replaced;
    }();
    file->pMethods = &methods;
    return SQLITE_OK;
  }

  sqlite3_vfs vfs_;
};

}  // namespace natgrad::server

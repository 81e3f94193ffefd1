#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace natgrad::server {

// The operating system's SQLite VFS, which also knows what a power cut would leave of each file.
// It serves one folder, and there is one at a time.
class VolatileDisk {
 public:
  static constexpr char kName[] = "volatile-disk";

  // The contents of files, by name.
  using Image = std::map<std::string, std::string>;

  VolatileDisk();
  VolatileDisk(const VolatileDisk&) = delete;
  VolatileDisk& operator=(const VolatileDisk&) = delete;
  ~VolatileDisk();

  // What was synced, and each sector written since with the chance `kept`.
  Image Cut(double kept, std::mt19937& random) const;

  // Called after each write, truncation, sync and deletion.
  std::function<void()> on_step = [] {};
  // A sync then does nothing, and returns this.
  std::optional<int> skipped_sync;

 private:
  // Without bytes, a truncation at the offset.
  struct Edit {
    size_t offset = 0;
    std::optional<std::string> bytes;

    void ApplyTo(std::string& contents) const;
  };

  struct File {
    std::string synced;
    std::vector<Edit> pending;
  };

  struct Handle {
    std::string name;
    const sqlite3_io_methods* real = nullptr;
    sqlite3_io_methods methods{};
  };

  static int Open(sqlite3_vfs* self, const char* path, sqlite3_file* file, int flags, int* out);
  static int Delete(sqlite3_vfs* self, const char* path, int sync_folder);
  static int Write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset);
  static int Truncate(sqlite3_file* file, sqlite3_int64 size);
  static int Sync(sqlite3_file* file, int flags);

  static inline VolatileDisk* current_ = nullptr;

  sqlite3_vfs vfs_;
  mutable std::recursive_mutex mutex_;
  // Guarded by mutex_.
  std::map<std::string, File> files_;
  std::map<sqlite3_file*, Handle> handles_;
};

}  // namespace natgrad::server

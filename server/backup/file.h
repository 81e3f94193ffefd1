// Backups on disk.
#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "server/backup/format.h"

namespace natgrad::backup {

// Keeps the file open, so each reading is of the same one.
absl::StatusOr<PartSource> OpenBackupFile(const std::filesystem::path& path);

// Reads all of a source, and so checks it.
absl::StatusOr<Tally> TallyOf(const PartSource& source);

// A backup that grows under a name of its own, which only its owner can read.
class PendingFile {
 public:
  // Even kOlderBackup replaces no file of another kind.
  enum class Replace : uint8_t { kNothing, kOlderBackup };

  static absl::StatusOr<std::unique_ptr<PendingFile>> Create(std::filesystem::path path,
                                                             Replace replace);

  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::string& temporary_path() const { return temporary_; }

  absl::Status Write(std::string_view bytes);
  // Syncs it, reads it back, and gives it its name.
  absl::StatusOr<Tally> Publish();

 private:
  PendingFile(std::filesystem::path path, Replace replace)
      : path_(std::move(path)), replace_(replace) {}

  absl::Status CheckPlace() const;
  absl::Status Rename() const;
  absl::Status WriteError() const;

  const std::filesystem::path path_;
  const Replace replace_;
  std::string temporary_;
  int descriptor_ = -1;
};

}  // namespace natgrad::backup

// Reads backup files, and writes them so that no incomplete file ever has the backup's name.
#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "server/backup/format.h"

namespace natgrad::backup {

// Returns the file's parts as a source. The file stays open, so every pass reads the same file even
// if its path is replaced.
absl::StatusOr<PartSource> OpenBackupFile(const std::filesystem::path& path);

// Counts the sessions and trials of a source. This reads the whole source, and so also checks it.
absl::StatusOr<Tally> TallyOf(const PartSource& source);

// A backup file that is being written. It has a temporary name until Publish, and is removed if it
// is destroyed before then. Only its owner can read it.
class PendingFile {
 public:
  // What Publish may overwrite. A file that is not a backup is never overwritten.
  enum class Replace : uint8_t { kNothing, kOlderBackup };

  static absl::StatusOr<std::unique_ptr<PendingFile>> Create(std::filesystem::path path,
                                                             Replace replace);

  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::string& temporary_path() const { return temporary_; }

  absl::Status Write(std::string_view bytes);
  // Syncs the file, checks it by reading it back, and renames it to its final path.
  absl::StatusOr<Tally> Publish();

 private:
  PendingFile(std::filesystem::path path, Replace replace)
      : path_(std::move(path)), replace_(replace) {}

  absl::Status CheckDestination() const;
  absl::Status Rename() const;
  absl::Status WriteError() const;

  const std::filesystem::path path_;
  const Replace replace_;
  std::string temporary_;
  int descriptor_ = -1;
};

}  // namespace natgrad::backup

// Gives an origin to each imported row that does not state one. In a noisy session, equal results
// count as one draw if they have the same origin, and as separate draws otherwise.
//
// An origin is a digest of all rows that the file had when the row was first imported, followed by
// a digest of the file's path. So the old rows of a file that has grown keep their origin, while
// another file, or other rows saved under the same path, get a new one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/support/stable_hash.h"

namespace natgrad::cli {

// Call NoteStored for each stored trial, then AddRow for each row, and only then OriginOf.
class FileOrigins {
 public:
  explicit FileOrigins(std::string_view path) : path_digest_(StableHash(path)) {}

  void NoteStored(const std::string& origin) {
    if (!origin.starts_with(kPrefix)) return;
    stored_.insert(origin);
    stored_contents_.insert(origin.substr(0, origin.rfind('-')));
  }

  void AddRow(uint64_t fingerprint) {
    rows_digest_ = CombineHash(rows_digest_, fingerprint);
    if (stored_.contains(OriginSoFar())) {
      by_last_row_[rows_] = OriginSoFar();
      rows_of_other_file_ = 0;
    } else if (stored_contents_.contains(ContentSoFar())) {
      rows_of_other_file_ = rows_ + 1;
    }
    ++rows_;
  }

  // How many of the first rows are the whole of a file that was imported from another path. They
  // may be a copy of that file, or new draws that happen to be equal.
  int64_t rows_of_other_file() const { return rows_of_other_file_; }

  // Rows count from 0.
  std::string OriginOf(int64_t row) const {
    const auto earlier_import = by_last_row_.lower_bound(row);
    return earlier_import == by_last_row_.end() ? OriginSoFar() : earlier_import->second;
  }

 private:
  static constexpr const char* kPrefix = "file-";

  std::string ContentSoFar() const { return absl::StrCat(kPrefix, absl::Hex(rows_digest_)); }
  std::string OriginSoFar() const {
    return absl::StrCat(ContentSoFar(), "-", absl::Hex(path_digest_));
  }

  uint64_t path_digest_;
  uint64_t rows_digest_ = 0;
  int64_t rows_ = 0;
  int64_t rows_of_other_file_ = 0;
  absl::flat_hash_set<std::string> stored_;
  absl::flat_hash_set<std::string> stored_contents_;  // The stored origins without their paths.
  std::map<int64_t, std::string> by_last_row_;        // The origins of this file's earlier imports.
};

}  // namespace natgrad::cli

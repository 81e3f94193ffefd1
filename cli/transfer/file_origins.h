// Names the origin of each row of a file that does not state it.
//
// An origin is a digest of the file's path and of all rows that the file had when the row was first
// imported. So the old rows of a file that has grown keep their origin, while another file, or
// other rows saved under the same path, get a new one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/stable_hash.h"

namespace natgrad::cli {

class FileOrigins {
 public:
  explicit FileOrigins(std::string_view path) : digest_(StableHash(path)) {}

  // Call it for each stored trial, before the first row.
  void NoteStored(const std::string& origin) {
    if (origin.starts_with(kPrefix)) stored_.insert(origin);
  }

  void AddRow(uint64_t fingerprint) {
    digest_ = CombineHash(digest_, fingerprint);
    if (stored_.contains(OriginSoFar())) by_last_row_[rows_] = OriginSoFar();
    ++rows_;
  }

  // Once all rows are added. They count from 0.
  std::string OriginOf(int64_t row) const {
    const auto earlier_import = by_last_row_.lower_bound(row);
    return earlier_import == by_last_row_.end() ? OriginSoFar() : earlier_import->second;
  }

 private:
  static constexpr const char* kPrefix = "file-";

  std::string OriginSoFar() const { return absl::StrCat(kPrefix, absl::Hex(digest_)); }

  uint64_t digest_;
  int64_t rows_ = 0;
  absl::flat_hash_set<std::string> stored_;
  std::map<int64_t, std::string> by_last_row_;  // The origins of this file's earlier imports.
};

}  // namespace natgrad::cli

#include "client/worker/result/earlier_files.h"

#include <chrono>
#include <fstream>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;

// Some filesystems keep times in steps of up to two seconds. A file that is dated back by more than
// that gets another time from any write, however soon it comes.
constexpr std::chrono::seconds kBackdating(4);
// How much of a file's end is remembered, to tell an append from a rewrite.
constexpr size_t kComparedEndBytes = 1 << 20;
// How much of a file's beginning is remembered. It holds the headings of a table.
constexpr size_t kRememberedBeginningBytes = 256 << 10;

std::string BeginningOf(const fs::path& path) {
  std::string bytes(kRememberedBeginningBytes, '\0');
  std::ifstream file(path, std::ios::binary);
  bytes.resize(file.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

}  // namespace

std::set<fs::path> SearchedLogs(const Simulator& simulator) {
  std::set<fs::path> logs;
  const auto add = [&](const Source& source) {
    if (source.file) logs.insert(source.file->lexically_normal());
  };
  for (const Metric& metric : simulator.metrics) add(metric.source);
  if (simulator.constraints) add(*simulator.constraints);
  if (simulator.gradient) add(*simulator.gradient);
  if (simulator.residuals) add(*simulator.residuals);
  for (const OutputFile& file : {simulator.fail.file, simulator.retry.rule.file}) {
    if (file) logs.insert(file->lexically_normal());
  }
  return logs;
}

EarlierFiles::EarlierFiles(const Simulator& simulator, const fs::path& folder) : folder_(folder) {
  const std::set<fs::path> logs = SearchedLogs(simulator);
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, ignored), end; entry != end;
       entry.increment(ignored)) {
    if (!entry->is_regular_file(ignored)) continue;
    const fs::path& path = entry->path();
    const fs::path name = path.lexically_relative(folder);
    fs::last_write_time(path, fs::last_write_time(path, ignored) - kBackdating, ignored);
    Earlier& earlier = files_[name];
    earlier.write_time = fs::last_write_time(path, ignored);
    earlier.size = fs::file_size(path, ignored);
    const bool has_curve = simulator.progress && simulator.progress->file &&
                           simulator.progress->file->lexically_normal() == name;
    if (has_curve) earlier.beginning = BeginningOf(path);
    if (has_curve || logs.contains(name)) {
      earlier.end = ReadTail(path, kComparedEndBytes).value_or(Tail()).text;
    }
  }
}

const EarlierFiles::Earlier* EarlierFiles::Find(const fs::path& file) const {
  const auto found = files_.find(file.lexically_normal());
  return found == files_.end() ? nullptr : &found->second;
}

absl::StatusOr<Tail> EarlierFiles::NewPart(const fs::path& file, Tail content) const {
  const Earlier* const found = Find(file);
  if (found == nullptr) return content;
  const Earlier& earlier = *found;
  std::error_code error;
  const size_t size = fs::file_size(folder_ / file, error);
  if (size == earlier.size && fs::last_write_time(folder_ / file, error) == earlier.write_time) {
    return absl::FailedPreconditionError(
        file.string() + " was there before the simulation, which did not write it");
  }
  if (size <= earlier.size || size - earlier.size > content.text.size()) return content;
  const size_t old_bytes = content.text.size() - (size - earlier.size);
  const std::string old_text = content.text.substr(0, old_bytes);
  // "mass 1" may have been replaced by "mass 12".
  const bool splits_word =
      !old_text.ends_with('\n') && !absl::ascii_isspace(content.text[old_bytes]);
  if (earlier.end.empty() || !absl::EndsWith(old_text, earlier.end) || splits_word) return content;
  return Tail{.text = content.text.substr(old_bytes), .earlier = content.cut ? "" : old_text};
}

}  // namespace natgrad::worker

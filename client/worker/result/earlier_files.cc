#include "client/worker/result/earlier_files.h"

#include <chrono>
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
    files_[name] = {
        .write_time = fs::last_write_time(path, ignored),
        .size = fs::file_size(path, ignored),
        .end = logs.contains(name) ? ReadTail(path, kComparedEndBytes).value_or(Tail()).text : ""};
  }
}

absl::StatusOr<Tail> EarlierFiles::NewPart(const fs::path& file, Tail content) const {
  const auto found = files_.find(file.lexically_normal());
  if (found == files_.end()) return content;
  const Earlier& earlier = found->second;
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

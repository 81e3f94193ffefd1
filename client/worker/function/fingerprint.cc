#include "client/worker/function/fingerprint.h"

#include <openssl/evp.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace natgrad::worker {
namespace {

// Stored in place of the digest of a file that is known to be output.
constexpr char kWrittenBySimulator[] = "written by the simulator";
// Stored for a file that is presumed to be output, followed by a digest of the file's stamp.
constexpr char kPresumedOutput[] = "presumed output ";

// A file of up to 64 MiB is read whole. Of a larger file, this many evenly spaced blocks are read.
// Stored digests depend on both numbers.
constexpr int64_t kBlockBytes = 64 << 10;
constexpr int64_t kMaxBlocks = 1024;

// The stamp of a file younger than this is not trusted: a second write within one tick of the
// filesystem's clock would not change it. FAT has the longest tick, of two seconds.
constexpr absl::Duration kCoarsestFileClock = absl::Seconds(2);

// Once a file has changed during this many checks in a row, a program is presumed to be output, and
// a data file is known to be. The latter ends the checks for a file that only one trial writes. Not
// tuned: each further check costs simulations.
constexpr int kSuspiciousChecks = 3;

std::string Sha256(absl::string_view bytes) {
  std::array<unsigned char, 32> digest = {};
  EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
  return absl::BytesToHexString(std::string(digest.begin(), digest.end()));
}

std::string DigestOfContent(const std::filesystem::path& path, int64_t size) {
  const int64_t blocks = (size + kBlockBytes - 1) / kBlockBytes;
  const int64_t sampled = std::min(blocks, kMaxBlocks);
  std::ifstream file(path, std::ios::binary);
  std::string digests = absl::StrCat(size);
  std::string block(std::min(size, kBlockBytes), '\0');
  for (int64_t i = 0; i < sampled; ++i) {
    file.seekg(i * (blocks - 1) / std::max<int64_t>(sampled - 1, 1) * kBlockBytes);
    file.read(block.data(), std::ssize(block));
    digests += Sha256({block.data(), static_cast<size_t>(file.gcount())});
  }
  return Sha256(digests);
}

// A file's stamp is its inode, size and time of change. It shows a write without reading the file.
std::string StampOf(const struct stat& status) {
  return absl::StrCat(status.st_ino, " ", status.st_size, " ",
                      absl::ToUnixNanos(absl::TimeFromTimespec(status.st_ctim)));
}

// The stand-in for the digest of a presumed output. It changes with each write, even of the same
// content.
std::string PresumedOutputMark(const std::set<std::filesystem::path>& paths) {
  std::string stamps;
  for (const std::filesystem::path& path : paths) {
    struct stat status = {};
    if (stat(path.c_str(), &status) == 0) stamps += StampOf(status);
  }
  return kPresumedOutput + Sha256(stamps);
}

// Returns the names of all parts that differ. Which metrics are read depends on the goal, so a
// metric that only one side has is not a difference.
std::vector<std::string> DifferentParts(const Digests& before, const Digests& after) {
  std::map<std::string, std::array<absl::string_view, 2>> pairs;
  for (const auto& [name, digest] : before) pairs[name][0] = digest;
  for (const auto& [name, digest] : after) pairs[name][1] = digest;
  std::vector<std::string> different;
  for (const auto& [name, pair] : pairs) {
    if (name.starts_with(kMetricPrefix) && (pair[0].empty() || pair[1].empty())) continue;
    if (pair[0] != pair[1]) different.push_back(name);
  }
  return different;
}

bool CountsAsOutput(const Digests& digests, const std::string& name) {
  const auto found = digests.find(name);
  return found != digests.end() &&
         (found->second == kWrittenBySimulator || found->second.starts_with(kPresumedOutput));
}

}  // namespace

Digests DigestsOf(const v1::Function& function) {
  return {function.digests().begin(), function.digests().end()};
}

v1::Function FunctionOf(const Digests& digests) {
  v1::Function function;
  for (const auto& [name, digest] : digests) (*function.mutable_digests())[name] = digest;
  return function;
}

std::vector<std::string> ChangedParts(const Digests& before, const Digests& after) {
  std::vector<std::string> changed = DifferentParts(before, after);
  std::erase_if(changed, [&](const std::string& name) {
    return CountsAsOutput(before, name) || CountsAsOutput(after, name);
  });
  return changed;
}

Digests WithoutStamps(Digests digests) {
  for (auto& [name, digest] : digests) {
    if (digest.starts_with(kPresumedOutput)) digest = kPresumedOutput;
  }
  return digests;
}

Fingerprint::Fingerprint(const Simulator& simulator) : parts_(FindFunctionParts(simulator)) {
  for (const auto& [name, text] : parts_.texts) fixed_[name] = Sha256(text);
  for (const auto& [name, paths] : parts_.templates) fixed_[name] = DigestOfFiles(paths);
  for (const auto& [name, paths] : parts_.files) {
    if (paths.size() == 1 && DigestOfFile(*paths.begin()).empty()) absent_at_first_.insert(name);
  }
}

Digests Fingerprint::Take() {
  const std::lock_guard lock(mutex_);
  Digests digests = fixed_;
  for (const auto& [name, paths] : parts_.files) {
    if (parts_.written.contains(name)) {
      digests[name] = kWrittenBySimulator;
    } else {
      digests[name] =
          presumed_output_.contains(name) ? PresumedOutputMark(paths) : DigestOfFiles(paths);
    }
  }
  return digests;
}

Digests Fingerprint::TakeWithCopies(const std::filesystem::path& copies) {
  Digests digests = Take();
  const std::lock_guard lock(mutex_);
  for (const auto& [name, paths] : parts_.files) {
    if (CountsAsOutput(digests, name)) continue;
    std::string of_files;
    for (const std::filesystem::path& path : paths) {
      const std::filesystem::path copy = copies / path.lexically_normal().relative_path();
      std::error_code ignored;
      of_files += DigestOfFile(std::filesystem::exists(copy, ignored) ? copy : path);
      known_.erase(copy);
    }
    digests[name] = Sha256(of_files);
  }
  return digests;
}

std::vector<std::string> Fingerprint::Changes(const Digests& before, const Digests& after) {
  if (before == after) return {};
  std::vector<std::string> changed = DifferentParts(before, after);
  const std::lock_guard lock(mutex_);
  std::erase_if(changed, [&](const std::string& name) {
    return parts_.written.contains(name) || presumed_output_.contains(name);
  });
  return changed;
}

void Fingerprint::LearnFromSession(const Digests& stored) {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, digest] : stored) {
    if (digest == kWrittenBySimulator) parts_.written.insert(name);
  }
}

void Fingerprint::PresumeOutput(const Digests& files, const Digests& stored) {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, digest] : files) presumed_output_.insert(name);
  for (const auto& [name, digest] : stored) {
    if (digest.starts_with(kPresumedOutput)) presumed_output_.insert(name);
  }
}

Digests Fingerprint::UnrecordedFiles(const Digests& stored, absl::Time time) {
  const auto is_old_data = [&](const std::filesystem::path& path) {
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 && absl::TimeFromTimespec(status.st_ctim) <= time &&
           !IsProgram(path);
  };
  const std::lock_guard lock(mutex_);
  Digests files;
  for (const auto& [name, paths] : parts_.files) {
    if (stored.contains(name) || !std::ranges::all_of(paths, is_old_data)) continue;
    files[name] = DigestOfFiles(paths);
  }
  return files;
}

Digests Fingerprint::FilesMadeSince(const Digests& earlier) {
  const std::lock_guard lock(mutex_);
  const std::string of_nothing = Sha256("");
  Digests files;
  for (const auto& [name, paths] : parts_.files) {
    if (earlier.contains(name) && earlier.at(name) != of_nothing) continue;
    const std::string digest = DigestOfFiles(paths);
    if (digest != of_nothing && std::ranges::none_of(paths, IsProgram)) files[name] = digest;
  }
  return files;
}

std::optional<absl::Time> Fingerprint::TimeOfEdit(const Digests& earlier) {
  const std::vector<std::string> changed = Changes(earlier, Take());
  const std::lock_guard lock(mutex_);
  std::optional<absl::Time> first;
  for (const std::string& name : changed) {
    if (!parts_.files.contains(name) || !earlier.contains(name)) continue;
    for (const std::filesystem::path& path : parts_.files.at(name)) {
      struct stat status = {};
      const absl::Time time = stat(path.c_str(), &status) == 0
                                  ? absl::TimeFromTimespec(status.st_ctim)
                                  : absl::InfinitePast();
      first = std::min(time, first.value_or(time));
    }
  }
  return first;
}

bool Fingerprint::LearnFromSuccess(Digests& before, Digests& after) {
  const std::vector<std::string> changed = Changes(before, after);
  const std::lock_guard lock(mutex_);
  const size_t known = parts_.written.size();
  for (const std::string& name : changed) {
    if (absent_at_first_.contains(name)) parts_.written.insert(name);
  }
  // The user has supplied a file that was there throughout a success.
  std::erase_if(absent_at_first_, [&](const std::string& name) {
    return !parts_.written.contains(name) && before.at(name) != Sha256("");
  });
  bool learned = parts_.written.size() > known;
  for (const auto& [name, paths] : parts_.files) {
    std::string& digest = before.at(name);
    if (!digest.starts_with(kPresumedOutput) || digest != PresumedOutputMark(paths)) continue;
    digest = after.at(name) = DigestOfFiles(paths);
    presumed_output_.erase(name);
    learned = true;
  }
  return learned;
}

std::vector<std::string> Fingerprint::LearnFromRepeat(const Digests& before, const Digests& after) {
  const std::vector<std::string> changed = Changes(before, after);
  const std::lock_guard lock(mutex_);
  std::map<std::string, int> counts;
  std::vector<std::string> learned;
  for (const std::string& name : changed) {
    counts[name] = changes_in_a_row_[name] + 1;
    const bool program = std::ranges::any_of(parts_.files.at(name), IsProgram);
    const bool suspicious = counts[name] >= kSuspiciousChecks;
    if (program && !suspicious) continue;
    (suspicious && !program ? parts_.written : presumed_output_).insert(name);
    learned.push_back(name);
  }
  changes_in_a_row_ = std::move(counts);
  return learned;
}

std::string Fingerprint::DigestOfFiles(const std::set<std::filesystem::path>& paths) {
  std::string digests;
  for (const std::filesystem::path& path : paths) digests += DigestOfFile(path);
  return Sha256(digests);
}

// The digest is empty for anything but a regular file, and for an empty file, such as a log that
// was created in advance.
const std::string& Fingerprint::DigestOfFile(const std::filesystem::path& path) {
  KnownFile& known = known_[path];
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
    return (known = {}).digest;
  }
  const absl::Time changed = absl::TimeFromTimespec(status.st_ctim);
  const std::string stamp = StampOf(status);
  if (stamp == known.stamp) return known.digest;
  const bool settled = absl::AbsDuration(absl::Now() - changed) > kCoarsestFileClock;
  known = {.stamp = settled ? stamp : "", .digest = DigestOfContent(path, status.st_size)};
  return known.digest;
}

}  // namespace natgrad::worker

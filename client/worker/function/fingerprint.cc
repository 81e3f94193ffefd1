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

// In place of a digest.
constexpr char kWrittenBySimulator[] = "written by the simulator";

// A file of up to 64 MiB is read whole. Of a larger one, as many blocks are read at even distances.
constexpr int64_t kBlockBytes = 64 << 10;
constexpr int64_t kMaxBlocks = 1024;

// A second write within one step of the filesystem's clock would leave the stamp as it is.
constexpr absl::Duration kCoarsestFileClock = absl::Seconds(2);

// A user may well save a script twice during slow simulations, and hardly a simulator rewrites one.
constexpr int kRepeatsToBlameForProgram = 3;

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
  std::map<std::string, std::array<absl::string_view, 2>> pairs;
  for (const auto& [name, digest] : before) pairs[name][0] = digest;
  for (const auto& [name, digest] : after) pairs[name][1] = digest;
  std::vector<std::string> changed;
  for (const auto& [name, pair] : pairs) {
    if (pair[0] != pair[1] && pair[0] != kWrittenBySimulator && pair[1] != kWrittenBySimulator) {
      changed.push_back(name);
    }
  }
  return changed;
}

Fingerprint::Fingerprint(const Simulator& simulator) : parts_(FindFunctionParts(simulator)) {
  for (const auto& [name, text] : parts_.texts) fixed_[name] = Sha256(text);
  for (const auto& [name, paths] : parts_.templates) fixed_[name] = DigestOfFiles(paths);
  for (const auto& [name, paths] : parts_.files) {
    std::error_code ignored;
    if (paths.size() == 1 && !std::filesystem::exists(*paths.begin(), ignored)) {
      absent_at_first_.insert(name);
    }
  }
}

Digests Fingerprint::Take() {
  const std::lock_guard lock(mutex_);
  Digests digests = fixed_;
  for (const auto& [name, paths] : parts_.files) {
    digests[name] = parts_.written.contains(name) ? kWrittenBySimulator : DigestOfFiles(paths);
  }
  return digests;
}

std::vector<std::string> Fingerprint::Changes(const Digests& before, const Digests& after) {
  if (before == after) return {};
  std::vector<std::string> changed = ChangedParts(before, after);
  const std::lock_guard lock(mutex_);
  std::erase_if(changed, [&](const std::string& name) { return parts_.written.contains(name); });
  return changed;
}

void Fingerprint::LearnFromSession(const Digests& stored) {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, digest] : stored) {
    if (digest == kWrittenBySimulator) parts_.written.insert(name);
  }
}

bool Fingerprint::LearnFromSuccess(const Digests& before, const Digests& after) {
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
  return parts_.written.size() > known;
}

std::vector<std::string> Fingerprint::LearnFromRepeat(const Digests& before, const Digests& after) {
  const std::vector<std::string> changed = Changes(before, after);
  const std::lock_guard lock(mutex_);
  std::map<std::string, int> counts;
  std::vector<std::string> learned;
  for (const std::string& name : changed) {
    counts[name] = changes_in_a_row_[name] + 1;
    const bool program = std::ranges::any_of(parts_.files.at(name), IsProgram);
    if (program && counts[name] < kRepeatsToBlameForProgram) continue;
    parts_.written.insert(name);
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

// Empty for what is not a file.
const std::string& Fingerprint::DigestOfFile(const std::filesystem::path& path) {
  KnownFile& known = known_[path];
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return (known = {}).digest;
  const absl::Time changed = absl::TimeFromTimespec(status.st_ctim);
  const std::string stamp =
      absl::StrCat(status.st_ino, " ", status.st_size, " ", absl::ToUnixNanos(changed));
  if (stamp == known.stamp) return known.digest;
  const bool settled = absl::AbsDuration(absl::Now() - changed) > kCoarsestFileClock;
  known = {.stamp = settled ? stamp : "", .digest = DigestOfContent(path, status.st_size)};
  return known.digest;
}

}  // namespace natgrad::worker

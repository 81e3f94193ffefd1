#include "client/worker/scheduler/folder/work_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <random>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;

constexpr char kWorkFolderLock[] = "natgrad.lock";
constexpr char kWorkerNameFile[] = "natgrad.worker";
constexpr char kTemporaryPrefix[] = "natgrad.temporary-";
constexpr size_t kMaxWorkerNameBytes = 1 << 20;
// A process that ends removes its empty folder, perhaps just as another enters it.
constexpr int kLockAttempts = 10;

absl::StatusOr<Descriptor> LockFolder(const fs::path& folder) {
  const fs::path path = folder / kWorkFolderLock;
  int error = 0;
  for (int attempt = 0; attempt < kLockAttempts; ++attempt) {
    std::error_code not_made;
    if (fs::create_directories(folder, not_made)) MakePrivate(folder);
    Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
    error = not_made ? not_made.value() : errno;
    if (lock.get() < 0) continue;
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) return SystemError("cannot lock " + path.string(), errno);
      return absl::AbortedError(absl::StrCat("another natgrad is following the jobs in ",
                                             folder.string(), "; stop that one first"));
    }
    struct stat held = {};
    struct stat named = {};
    if (fstat(lock.get(), &held) == 0 && stat(path.c_str(), &named) == 0 &&
        held.st_ino == named.st_ino) {
      return lock;
    }
  }
  return SystemError("scheduler.folder: cannot write in " + folder.string(), error);
}

std::vector<fs::path> EntriesOf(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> entries;
  for (fs::directory_iterator entry(folder, error), last; entry != last; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

// Whether the job writes to another folder, of which this one is a copy. Only the inodes are
// compared, because two mounts of one file system may differ in their device.
bool IsCopy(const BatchJob& job, const JobRecord& record) {
  struct stat here = {};
  struct stat original = {};
  return job.folder() != record.folder() && stat(job.folder().c_str(), &here) == 0 &&
         stat(record.folder().c_str(), &original) == 0 && here.st_ino != original.st_ino;
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkFolder>> WorkFolder::OpenForSession(
    const SchedulerSettings& settings, const std::string& session_uid) {
  return Open(settings, settings.session_folder(), session_uid);
}

absl::StatusOr<std::unique_ptr<WorkFolder>> WorkFolder::CreateTemporary(
    const SchedulerSettings& settings) {
  std::random_device random;
  const std::string name = absl::StrCat(kTemporaryPrefix, absl::Hex(random()), absl::Hex(random()));
  return Open(settings, settings.session_folder() / name, /*session_uid=*/"");
}

std::vector<std::unique_ptr<WorkFolder>> WorkFolder::OpenAbandoned(
    const SchedulerSettings& settings) {
  std::vector<std::unique_ptr<WorkFolder>> abandoned;
  std::error_code ignored;
  for (const fs::path& path : EntriesOf(settings.session_folder(), ignored)) {
    if (!path.filename().string().starts_with(kTemporaryPrefix)) continue;
    auto folder = Open(settings, path, /*session_uid=*/"");
    if (folder.ok()) abandoned.push_back(*std::move(folder));
  }
  return abandoned;
}

absl::StatusOr<std::unique_ptr<WorkFolder>> WorkFolder::Open(const SchedulerSettings& settings,
                                                             const fs::path& path,
                                                             const std::string& session_uid) {
  NATGRAD_ASSIGN_OR_RETURN(Descriptor lock, LockFolder(path));
  std::unique_ptr<WorkFolder> folder(new WorkFolder(settings, path, session_uid, std::move(lock)));
  NATGRAD_RETURN_IF_ERROR(folder->FindJobs());
  return folder;
}

WorkFolder::WorkFolder(const SchedulerSettings& settings, fs::path path, std::string session_uid,
                       Descriptor lock)
    : settings_(settings),
      path_(std::move(path)),
      session_uid_(std::move(session_uid)),
      lock_(std::move(lock)) {}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  const auto is_job = [](const fs::path& path) { return BatchJob::IsJobName(path.filename()); };
  if (std::ranges::any_of(EntriesOf(path_, ignored), is_job)) return;
  fs::remove(path_ / kWorkerNameFile, ignored);
  fs::remove(path_ / kWorkFolderLock, ignored);
  // NFS keeps a removed file under another name for as long as it is open.
  lock_ = Descriptor();
  rmdir(path_.c_str());
  rmdir(settings_.session_folder().c_str());
  // A folder that the user has named may have been made with a quota or striping of its own.
  if (settings_.folder.filename() == kDefaultSchedulerFolder) rmdir(settings_.folder.c_str());
}

absl::Status WorkFolder::FindJobs() {
  std::error_code error;
  const std::vector<fs::path> entries = EntriesOf(path_, error);
  if (error) return SystemError("cannot list " + path_.string(), error.value());
  for (const fs::path& path : entries) {
    if (!BatchJob::IsJobName(path.filename())) continue;
    const BatchJob job(path);
    const absl::StatusOr<JobRecord> record = job.ReadRecord();
    if (absl::IsNotFound(record.status())) {
      job.Remove();
    } else if (!record.ok() && !absl::IsDataLoss(record.status())) {
      return record.status();
    } else if (record.ok() && IsCopy(job, *record) && !job.Look().end) {
      // The job is the original's, and must be neither followed nor cancelled from here.
      job.Remove();
      ++dropped_copies_;
    } else if (!record.ok() || record->session_uid() != session_uid_ ||
               !jobs_.emplace(KeyOf(record->trial()), job).second) {
      foreign_jobs_.push_back(job);
    }
  }
  return absl::OkStatus();
}

// The name follows the folder's path, since the worker that a copy names may still be at work.
std::string WorkFolder::ReadWorkerName() const {
  const std::string text = ReadFile(path_ / kWorkerNameFile, kMaxWorkerNameBytes).value_or("");
  const std::string here = path_.string() + '\n';
  return text.starts_with(here) ? text.substr(here.size()) : "";
}

absl::Status WorkFolder::WriteWorkerName(const std::string& name) const {
  return WritePrivateFile(path_ / kWorkerNameFile, path_.string() + '\n' + name);
}

std::optional<BatchJob> WorkFolder::Find(const TrialKey& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = jobs_.find(key);
  return found == jobs_.end() ? std::nullopt : std::optional(found->second);
}

void WorkFolder::Add(const TrialKey& key, const BatchJob& job) {
  const std::lock_guard lock(mutex_);
  jobs_.emplace(key, job);
}

void WorkFolder::Remove(const TrialKey& key) {
  std::unique_lock lock(mutex_);
  const auto removed = jobs_.extract(key);
  lock.unlock();
  if (removed) removed.mapped().Remove();
}

std::map<TrialKey, BatchJob> WorkFolder::jobs() const {
  const std::lock_guard lock(mutex_);
  return jobs_;
}

std::vector<BatchJob> WorkFolder::AllJobs() const {
  std::vector<BatchJob> all = foreign_jobs_;
  for (const auto& [key, job] : jobs()) all.push_back(job);
  return all;
}

}  // namespace natgrad::worker

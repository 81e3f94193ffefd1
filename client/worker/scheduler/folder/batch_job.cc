#include "client/worker/scheduler/folder/batch_job.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <cerrno>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "client/worker/process/descriptor.h"
#include "client/worker/process/files.h"

namespace natgrad::worker {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxJobRecordBytes = 256 << 20;
constexpr size_t kMaxScriptEndBytes = 8 << 20;
constexpr size_t kJobLogTailBytes = 64 << 10;
constexpr size_t kMaxJobLabelBytes = 24;

// NFS answers stat() from a cache, but asks its server when a file is opened.
std::optional<struct stat> FreshStatus(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status = {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) return std::nullopt;
  return status;
}

absl::Time WriteTimeOf(const fs::path& path) {
  const auto status = FreshStatus(path);
  return status ? absl::TimeFromTimespec(status->st_mtim) : absl::Now();
}

// Makes `path` a file unless it exists, in one step that is atomic on NFS too. Returns whether it
// is a file now, and not the script's folder of that name.
bool TakeFirst(const fs::path& path) {
  const Descriptor created(
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (created.get() >= 0) fsync(created.get());
  const auto status = FreshStatus(path);
  return status && S_ISREG(status->st_mode);
}

// The first line has four numbers, and the others are the output of `wc -c`.
std::optional<ScriptEnd> ReadScriptEnd(const fs::path& path) {
  static const RE2 first_line(R"((\d+) (\d+) ([01]) ([01])\n)");
  static const RE2 size_line(R"((?m)^\s*(\d+) \./(.*)$)", RE2::Latin1);
  ScriptEnd end{.time = WriteTimeOf(path)};
  const std::string text = ReadFile(path, kMaxScriptEndBytes).value_or("");
  re2::StringPiece rest(text);
  int timed_out = 0;
  int launched = 0;
  if (!RE2::Consume(&rest, first_line, &end.code, &end.signal, &timed_out, &launched)) {
    return std::nullopt;
  }
  end.timed_out = timed_out != 0;
  end.launched = launched != 0;
  int64_t size = 0;
  for (std::string name; RE2::FindAndConsume(&rest, size_line, &size, &name);) {
    end.sizes[name] = size;
  }
  return end;
}

}  // namespace

absl::StatusOr<BatchJob> BatchJob::Create(const fs::path& parent, const std::string& label,
                                          int64_t trial_id) {
  static const RE2 awkward(R"([^\w-])", RE2::Latin1);
  std::string plain = label.substr(0, kMaxJobLabelBytes);
  RE2::GlobalReplace(&plain, awkward, "_");
  std::random_device random;
  BatchJob job(parent / absl::StrFormat("%s%s-%d-%08x%04x", kJobNamePrefix, plain, trial_id,
                                        random(), random() & 0xffffU));
  if (mkdir(job.folder().c_str(), S_IRWXU) != 0 ||
      mkdir(job.file(job_files::kWork).c_str(), S_IRWXU) != 0) {
    absl::Status status = SystemError("cannot make a folder in " + parent.string(), errno);
    rmdir(job.folder().c_str());
    return status;
  }
  return job;
}

bool BatchJob::IsJobName(const std::string& name) {
  static const RE2 pattern(absl::StrCat(kJobNamePrefix, R"([\w-]*-\d+-[0-9a-f]{12})"));
  return RE2::FullMatch(name, pattern);
}

std::string BatchJob::ReadLog(const char* name) const {
  if (!FreshStatus(file(name))) return "";
  return ReadTail(file(name), kJobLogTailBytes).value_or(Tail()).text;
}

absl::StatusOr<JobRecord> BatchJob::ReadRecord() const {
  const fs::path path = file(job_files::kRecord);
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) {
    return absl::NotFoundError(path.string() + " does not exist");
  }
  NATGRAD_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxJobRecordBytes));
  JobRecord record;
  if (!record.ParseFromString(bytes)) return absl::DataLossError(path.string() + " is damaged");
  return record;
}

absl::Status BatchJob::WriteRecord(const JobRecord& record) const {
  return WriteDurably(file(job_files::kRecord), record.SerializeAsString());
}

// The folder is listed, because NFS may remember for a while that a name did not exist.
JobSigns BatchJob::Look() const {
  JobSigns signs;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder_, ignored), last; entry != last;
       entry.increment(ignored)) {
    const fs::path& path = entry->path();
    const std::string name = path.filename();
    if (name == job_files::kClaim) {
      signs.revoked = entry->is_regular_file(ignored);
      if (!signs.revoked) signs.start = WriteTimeOf(path);
    } else if (name == job_files::kEnding) {
      signs.stopped_early = entry->is_regular_file(ignored);
    } else if (name == job_files::kEnd) {
      signs.end = ReadScriptEnd(path);
    } else if (name == job_files::kPulse) {
      if (const auto status = FreshStatus(path)) signs.pulse = status->st_size;
    }
    signs.signalled |= name == job_files::kSignalled;
    signs.unwanted |= name == job_files::kUnwanted;
    signs.cancelled |= name == job_files::kCancelled;
  }
  return signs;
}

std::string BatchJob::IncompleteFile(const ScriptEnd& end) const {
  for (const auto& [name, size] : end.sizes) {
    fs::path path = folder_;
    for (const fs::path& part : fs::path(name)) {
      FreshStatus(path);
      path /= part;
    }
    const auto status = FreshStatus(path);
    if (!status || status->st_size < size) return name;
  }
  return "";
}

bool BatchJob::Revoke() const { return TakeFirst(file(job_files::kClaim)); }

bool BatchJob::StopEarly() const { return TakeFirst(file(job_files::kEnding)); }

absl::Status BatchJob::MarkUnwanted() const {
  if (TakeFirst(file(job_files::kUnwanted))) return absl::OkStatus();
  return absl::FailedPreconditionError("cannot write in " + folder_.string());
}

void BatchJob::NoteCancelled() const { TakeFirst(file(job_files::kCancelled)); }

absl::Status BatchJob::Keep(const fs::path& wanted) const {
  const fs::path work = file(job_files::kWork);
  std::error_code error;
  // An earlier controller may have died just after moving it.
  if (!fs::exists(work, error)) return absl::OkStatus();
  for (const char* name : {job_files::kInput, job_files::kOutput, job_files::kErrors,
                           job_files::kSchedulerLog, job_files::kScriptLog}) {
    const bool always = name == job_files::kOutput || name == job_files::kErrors;
    if (!always && fs::is_empty(file(name), error)) continue;
    fs::rename(file(name), work / absl::StrCat("natgrad.", name), error);
  }
  return ScratchFolder::Borrow(work).KeepAs(wanted).status();
}

// The record goes first, so that a folder which is partly removed counts as half-written.
void BatchJob::Remove() const {
  std::error_code error;
  fs::remove(file(job_files::kRecord), error);
  if (!error) fs::remove_all(folder_, error);
}

}  // namespace natgrad::worker

#include "cli/import/spool.h"

#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>

#include "base/status_macros.h"
#include "client/worker/process/files.h"

namespace natgrad::cli {

absl::StatusOr<std::fstream> OpenNamelessFile() {
  NATGRAD_ASSIGN_OR_RETURN(const auto scratch, worker::ScratchFolder::Create());
  const std::filesystem::path path = scratch.path() / "spool";
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  if (!file) return absl::DataLossError("cannot write " + path.string());
  return file;
}

absl::StatusOr<Spool> Spool::Create() {
  NATGRAD_ASSIGN_OR_RETURN(std::fstream file, OpenNamelessFile());
  return Spool(std::move(file));
}

void Spool::Add(const google::protobuf::MessageLite& message) {
  google::protobuf::util::SerializeDelimitedToOstream(message, &file_);
}

absl::Status Spool::Replay(google::protobuf::MessageLite& message,
                           const std::function<absl::Status()>& visit) {
  if (!file_.flush() || !file_.seekg(0)) return absl::DataLossError("cannot write under TMPDIR");
  google::protobuf::io::IstreamInputStream stream(&file_);
  bool at_end = false;
  for (message.Clear();
       google::protobuf::util::ParseDelimitedFromZeroCopyStream(&message, &stream, &at_end);
       message.Clear()) {
    NATGRAD_RETURN_IF_ERROR(visit());
  }
  return at_end ? absl::OkStatus() : absl::DataLossError("cannot read under TMPDIR");
}

}  // namespace natgrad::cli

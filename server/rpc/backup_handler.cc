#include "base/status_macros.h"
#include "server/access/tallied_call.h"
#include "server/backup/watchdog.h"
#include "server/rpc/handlers.h"

namespace natgrad::server {
namespace {

constexpr std::chrono::seconds kBackupPatience(60);

absl::Status SendBackup(Gate& gate, const Pass& pass, grpc::ServerContext& context,
                        grpc::ServerWriter<v1::BackupResponse>& writer) {
  NATGRAD_ASSIGN_OR_RETURN(const auto stream, gate.projects().backups().Open(pass.scope()));
  backup::Watchdog watchdog(kBackupPatience, [&context] { context.TryCancel(); });
  return stream([&](std::string_view bytes) {
    NATGRAD_RETURN_IF_ERROR(gate.Confirm(AuthorizationOf(context), pass));
    v1::BackupResponse piece;
    piece.set_data(bytes.data(), bytes.size());
    if (!writer.Write(piece)) return absl::CancelledError("the client left");
    watchdog.NoteProgress();
    return absl::OkStatus();
  });
}

}  // namespace

grpc::Status Handlers::Backup(grpc::ServerContext* context, const v1::BackupRequest* /*request*/,
                              grpc::ServerWriter<v1::BackupResponse>* writer) {
  return ToGrpcStatus(
      TalliedCall(gate_, AuthorizationOf(*context), Method::kBackup,
                  [&](const Pass& pass) { return SendBackup(gate_, pass, *context, *writer); }));
}

}  // namespace natgrad::server

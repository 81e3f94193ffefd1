#include "server/backup/restore.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/backup/session_copy.h"

namespace natgrad::backup {
namespace {

// Returns for each session of the source whether to copy it.
absl::StatusOr<std::vector<bool>> PlanRestore(const PartSource& source, server::Store& store,
                                              Clash clash, Restored& restored) {
  std::vector<bool> wanted;
  std::string first_clash;
  NATGRAD_RETURN_IF_ERROR(source([&](const Part& part) -> absl::Status {
    if (!part.has_head()) return absl::OkStatus();
    const Head& head = part.head();
    NATGRAD_ASSIGN_OR_RETURN(const auto stored, store.FindSession({head.project(), head.id()}));
    wanted.push_back(!stored);
    if (stored && IsSame(*stored, head)) {
      ++restored.same;
    } else if (stored && ++restored.skipped == 1) {
      first_clash = NameOf(head);
    }
    return absl::OkStatus();
  }));
  if (restored.skipped == 0 || clash == Clash::kSkip) return wanted;
  return absl::AlreadyExistsError(absl::StrCat(
      first_clash, " exists in another state",
      restored.skipped > 1 ? absl::StrCat(", like ", restored.skipped - 1, " more") : "",
      ", so nothing was restored; delete it first, or use --skip-existing"));
}

}  // namespace

absl::StatusOr<Restored> Restore(const PartSource& source, Origin origin, server::Store& store,
                                 Clash clash) {
  Restored restored;
  NATGRAD_ASSIGN_OR_RETURN(const std::vector<bool> wanted,
                           PlanRestore(source, store, clash, restored));
  size_t next = 0;
  std::unique_ptr<SessionCopy> copy;
  NATGRAD_RETURN_IF_ERROR(source([&](const Part& part) -> absl::Status {
    if (copy && (part.has_head() || part.has_end())) {
      NATGRAD_RETURN_IF_ERROR(std::exchange(copy, nullptr)->Finish(origin));
    }
    if (part.has_head()) {
      if (next == wanted.size()) return absl::DataLossError("the source changed as it was read");
      if (!wanted[next++]) return absl::OkStatus();
      NATGRAD_ASSIGN_OR_RETURN(copy, SessionCopy::Begin(part.head(), store));
    } else if (copy) {
      NATGRAD_RETURN_IF_ERROR(copy->Add(part));
    }
    if (copy) restored.copied.Add(part);
    return absl::OkStatus();
  }));
  return restored;
}

}  // namespace natgrad::backup

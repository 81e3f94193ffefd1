#include "server/service/cached_session.h"

#include <spdlog/spdlog.h>

#include <exception>
#include <new>

#include "absl/strings/str_cat.h"

namespace natgrad::server {

absl::Status RunCatchingExceptions(const CachedSession::Work& work, StoreWriter& store,
                                   std::unique_ptr<Session>& session, WriteId& last_write) {
  const absl::Time start = SteadyNow();
  absl::Status status;
  bool thrown = true;
  try {
    status = work(store, session);
    thrown = false;
  } catch (const std::bad_alloc&) {
    // UNAVAILABLE makes a client keep its result and try again.
    status = absl::UnavailableError("the server has too little memory for this session");
  } catch (const std::exception& error) {
    status = absl::InternalError(absl::StrCat("the session met an error: ", error.what()));
  }
  if (session) {
    last_write = session->last_write();
    session->NoteStall(SteadyNow() - start);
  }
  if (thrown) {
    session.reset();
    spdlog::error("{}", std::string(status.message()));
  }
  return status;
}

}  // namespace natgrad::server

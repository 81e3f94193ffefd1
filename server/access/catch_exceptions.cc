#include "server/access/catch_exceptions.h"

#include <spdlog/spdlog.h>

#include <exception>
#include <new>

#include "absl/strings/str_cat.h"

namespace natgrad::server {

absl::Status CatchExceptions(absl::FunctionRef<absl::Status()> work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    spdlog::error("the server ran out of memory");
    // Clients keep their results through an outage, and send them again.
    return absl::UnavailableError("the server is out of memory");
  } catch (const std::exception& error) {
    spdlog::error("an unexpected exception: {}", error.what());
    return absl::InternalError(absl::StrCat("an unexpected exception: ", error.what()));
  }
}

}  // namespace natgrad::server

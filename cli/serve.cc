#include <cstdlib>
#include <iostream>

#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/signals.h"

namespace natgrad::cli {

absl::Status Serve(const Arguments& arguments) {
  server::ServerOptions options{.listen = arguments.listen.value_or(kDefaultAddress)};
  options.access = arguments.access;
  if (arguments.http != "off") options.http = arguments.http;
  options.store.postgres = arguments.postgres;
  const char* url = std::getenv("NATGRAD_POSTGRES");
  if (!arguments.in_memory && !arguments.postgres) {
    if (!arguments.data && url != nullptr && *url != '\0') {
      options.store.postgres = url;
    } else {
      options.store.data = arguments.data.value_or(kDefaultData);
    }
  }
  if (arguments.postgres_connections)
    options.store.postgres_connections = *arguments.postgres_connections;

  const worker::Event& stop = CatchStopSignals();
  NATGRAD_ASSIGN_OR_RETURN(const auto server, StartServer(options, Logging::kAll));
  std::cout << "natgrad is serving on " << server->address() << '\n' << std::flush;
  stop.Wait();
  return absl::OkStatus();
}

}  // namespace natgrad::cli

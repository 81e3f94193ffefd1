#include <iostream>

#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/signals.h"

namespace natgrad::cli {

absl::Status Serve(const Arguments& arguments) {
  server::ServerOptions options{.listen = arguments.listen.value_or(kDefaultAddress)};
  if (arguments.http != "off") options.http = arguments.http;
  if (!arguments.in_memory) options.data = arguments.data.value_or(kDefaultData);

  const worker::Event& stop = CatchStopSignals();
  NATGRAD_ASSIGN_OR_RETURN(const auto server, StartServer(options, Logging::kAll));
  std::cout << "natgrad is serving on " << server->address() << '\n' << std::flush;
  stop.Wait();
  return absl::OkStatus();
}

}  // namespace natgrad::cli

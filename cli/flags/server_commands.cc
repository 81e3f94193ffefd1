#include "cli/flags/command_line.h"

namespace natgrad::cli {

void AddServerCommands(CommandLine& line) {
  Arguments& arguments = line.arguments();
  CLI::App& serve = line.Add(Serve, "serve", "Serve sessions until SIGINT or SIGTERM",
                             "natgrad serve\n  natgrad serve --listen 0.0.0.0:7070 --data results");
  line.AddListen(serve, "The gRPC address; port 0 takes a free one [127.0.0.1:7070]");
  serve.add_option("--http", arguments.http, "The HTTP address [127.0.0.1:7071]")
      ->type_name("HOST:PORT|off");
  CLI::Option* data = line.AddData(serve, "Where the sessions are stored [./natgrad-data]");
  CLI::Option* postgres =
      serve
          .add_option("--postgres", arguments.postgres,
                      "Or in this database, which replicas may share [NATGRAD_POSTGRES]")
          ->type_name("URL")
          ->excludes(data);
  serve
      .add_option("--postgres-connections", arguments.postgres_connections, "The most to open [24]")
      ->type_name("N");
  serve.add_flag("--in-memory", arguments.in_memory, "Store nothing: all is lost at exit")
      ->excludes(data, postgres);

  CLI::App& health = line.Add(Health, "health", "Exit with 0 if a server is serving",
                              "natgrad health --server 127.0.0.1:7070");
  line.AddServer(health);
  line.AddJson(health);
}

}  // namespace natgrad::cli

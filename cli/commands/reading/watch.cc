// `natgrad watch` follows a session, as a panel in a terminal and as a log elsewhere.
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/command.h"
#include "cli/server_connection.h"
#include "cli/shared_flags.h"
#include "cli/watch/session_feed.h"
#include "cli/watch/watch_view.h"

namespace natgrad::cli {
namespace {

struct WatchArguments {
  SessionArguments session;
  bool json = false;
};

constexpr absl::Duration kWatchInterval = absl::Seconds(1);

// Shows the session again and again, until it stops or the output is closed.
absl::Status KeepShowing(const client::Session& session, SessionFeed& feed, v1::Overview overview,
                         WatchView& view) {
  int64_t revision_read = overview.session().progress().revision();
  for (bool last = false; !last && std::cout.flush();) {
    last = feed.WaitForEnd(kWatchInterval);
    const absl::Status stream = feed.status();
    if (last) NATGRAD_RETURN_IF_ERROR(stream);
    if (stream.ok() && feed.revision() > revision_read) {
      absl::StatusOr<v1::Overview> fresh = view.Read(session);
      if (fresh.ok()) {
        overview = *std::move(fresh);
        revision_read = overview.session().progress().revision();
      } else if (!IsTransient(fresh.status())) {
        return fresh.status();
      } else {
        feed.Update(*overview.mutable_session());
      }
    }
    // A measurement is not sent by the stream, so the running trials are read each time.
    std::vector<RunningTrial> running;
    if (stream.ok() && !last) running = FetchRunningTrials(session, overview.session().progress());
    view.Show(overview, running, feed.TakeFailures(),
              stream.ok() ? "" : absl::StrCat("waiting for the server: ", stream.message()));
  }
  return absl::OkStatus();
}

absl::Status Watch(const WatchArguments& arguments) {
  // gRPC would write over the panel for each error page that a proxy sends during an outage.
  setenv("GRPC_VERBOSITY", "NONE", /*replace=*/0);
  NATGRAD_ASSIGN_OR_RETURN(const SessionConnection connection,
                           ConnectToSession(arguments.session, {.retry_timeout = kWatchInterval}));
  const client::Session& session = connection.session;
  const std::unique_ptr<WatchView> view = !arguments.json && isatty(STDOUT_FILENO) != 0
                                              ? NewWatchScreen()
                                              : NewWatchLog(arguments.json);
  NATGRAD_ASSIGN_OR_RETURN(const v1::Overview overview, view->Read(session));
  const v1::Progress& progress = overview.session().progress();
  view->Show(overview, FetchRunningTrials(session, progress), {}, "");
  // With --data this process holds the folder, so the session cannot change.
  if (arguments.session.server.data || progress.state() == v1::SESSION_STATE_STOPPED)
    return absl::OkStatus();
  SessionFeed feed(connection.client, session, progress);
  return KeepShowing(session, feed, overview, *view);
}

}  // namespace

Command WatchCommand() {
  const auto arguments = std::make_shared<WatchArguments>();
  Command command{
      .name = "watch",
      .summary = "Follow a session until it stops",
      .examples = {"natgrad watch filter", "natgrad watch filter --json > progress.jsonl"},
      .run = [arguments] { return Watch(*arguments); }};
  AddSessionFlags(command, arguments->session);
  AddJsonFlag(command, arguments->json);
  return command;
}

}  // namespace natgrad::cli

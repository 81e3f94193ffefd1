#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace natgrad::client {

struct ClientOptions {
  // Sent as a bearer token. Empty: none.
  std::string token;
  // The name that is kept with this client's trials. Empty: anonymous.
  std::string worker;
  // How long the first contact may take.
  absl::Duration connect_timeout = absl::Seconds(5);
  // How long one attempt at a call may take.
  absl::Duration call_timeout = absl::Seconds(60);
  // How long a call is tried again during an outage.
  absl::Duration retry_timeout = absl::Minutes(5);
  // Called, from any thread, with the error when an outage begins and with OK when it ends.
  std::function<void(const absl::Status&)> on_outage;
};

}  // namespace natgrad::client

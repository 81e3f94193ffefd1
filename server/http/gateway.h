// Maps HTTP routes with JSON bodies to the calls of the API.
#pragma once

#include "server/access/gate.h"
#include "server/http/message.h"
#include "server/request/request_memory.h"

namespace natgrad::server {

// Answers a request for the API or the metrics. docs/reference/http.md lists the routes. The body
// is read only once the gate has admitted the caller.
HttpResponse AnswerApi(Gate& gate, RequestMemory& memory, const HttpRequest& request);

}  // namespace natgrad::server

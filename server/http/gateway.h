#pragma once

#include <httplib.h>

#include "server/access/gate.h"

namespace natgrad::server {

// Answers a request for a path below /v1. docs/http.md lists the routes. The body, if
// there is a reader for one, is read only once the gate has admitted the caller.
void AnswerApi(Gate& gate, const httplib::Request& request, const httplib::ContentReader* reader,
               httplib::Response& response);

}  // namespace natgrad::server

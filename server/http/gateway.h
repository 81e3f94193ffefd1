#pragma once

#include <httplib.h>

#include <string>

#include "server/session/service.h"

namespace natgrad::server {

// Answers a request for a path below /v1. docs/http.md lists the routes.
void AnswerApi(Service& service, const httplib::Request& request, const std::string& body,
               httplib::Response& response);

}  // namespace natgrad::server

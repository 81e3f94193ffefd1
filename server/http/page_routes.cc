#include "server/http/page_routes.h"

#include <re2/re2.h>

#include <map>
#include <string>

#include "server/dashboard/page_files.h"

namespace natgrad::server {
namespace {

constexpr char kPagePolicy[] =
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'";

const char* MediaTypeOf(std::string_view name) {
  static const std::map<std::string_view, const char*> types = {
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"}};
  return types.at(name.substr(name.rfind('.')));
}

void SendFile(const PageFile& file, httplib::Response& response) {
  response.set_header("Content-Security-Policy", kPagePolicy);
  // The library would compress a plain body anew for each request, with its slowest Brotli.
  response.set_content_provider(file.bytes.size(), MediaTypeOf(file.name),
                                [&file](size_t offset, size_t length, httplib::DataSink& sink) {
                                  const std::string_view part = file.bytes.substr(offset, length);
                                  return sink.write(part.data(), part.size());
                                });
}

}  // namespace

void AddPageRoutes(httplib::Server& server) {
  for (const PageFile& file : PageFiles()) {
    const std::string name(file.name);
    server.Get(name == "index.html" ? "/" : "/assets/" + RE2::QuoteMeta(name),
               [&file](const httplib::Request&, httplib::Response& response) {
                 SendFile(file, response);
               });
  }
}

}  // namespace natgrad::server

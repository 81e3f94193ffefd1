#include "server/http/page_routes.h"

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

}  // namespace

std::optional<HttpResponse> PageAt(const std::string& path) {
  for (const PageFile& file : PageFiles()) {
    if (path != (file.name == "index.html" ? "/" : "/assets/" + std::string(file.name))) continue;
    return HttpResponse{.content_type = MediaTypeOf(file.name),
                        .headers = {{"Content-Security-Policy", kPagePolicy}},
                        .embedded_body = file.bytes};
  }
  return std::nullopt;
}

}  // namespace natgrad::server

// Which page of a list a request asks for: its size, and the place that its token stands for.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/store/store.h"

namespace natgrad::server {

struct PageRequest {
  // `list` names the list with its filter and order, so that a token of another list is refused.
  // Errors name the fields "page_size" and "page_token".
  static absl::StatusOr<PageRequest> Parse(int page_size, const std::string& page_token,
                                           const std::string& list);

  // The token of the page that follows this place in the list.
  std::string TokenAfter(const std::string& place) const;

  PageLimit limit;
  // The place at which the last page ended. Empty on the first page.
  std::string after;
  std::string list;
};

}  // namespace natgrad::server

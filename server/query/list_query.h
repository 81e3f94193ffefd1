// The filter, page size and page token of a list request.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "natgrad/v1/service.pb.h"
#include "server/store/store.h"

namespace natgrad::server {

struct ListQuery {
  // For the page that follows this place in the list.
  std::string NextPageToken(const std::string& place) const;

  std::vector<Condition> conditions;
  PageLimit limit;
  std::string after;  // Empty on the first page.
  std::string scope;  // Ties a token to the list that it came from.
};

absl::StatusOr<ListQuery> ParseListQuery(const v1::ListSessionsRequest& request);
absl::StatusOr<ListQuery> ParseListQuery(const v1::ListTrialsRequest& request);

}  // namespace natgrad::server

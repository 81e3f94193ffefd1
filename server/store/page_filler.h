// Applies a PageLimit in the same way in every store.
#pragma once

#include <utility>

#include "server/store/store.h"

namespace natgrad::server {

// Collects rows into a page until the page reaches its limit of rows or bytes.
template <typename Row>
class PageFiller {
 public:
  explicit PageFiller(PageLimit limit) : limit_(limit) {}

  // Returns false, and leaves the row out, if the page is full.
  bool Add(Row row, size_t bytes) {
    bytes_ += bytes;
    page_.more = page_.rows.size() == limit_.rows || (bytes_ > limit_.bytes && !page_.rows.empty());
    if (!page_.more) page_.rows.push_back(std::move(row));
    return !page_.more;
  }

  Page<Row> Take() { return std::move(page_); }

 private:
  PageLimit limit_;
  Page<Row> page_;
  size_t bytes_ = 0;
};

}  // namespace natgrad::server

// Picks one page of a sorted list from rows that come in any order, in bounded memory.
#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include "server/store/store.h"

namespace natgrad::server {

// Keeps those of the rows offered to it that come first in an order, up to one page of them.
template <typename Key, typename Row>
class PageCollector {
 public:
  using Precedes = std::function<bool(const Key&, const Key&)>;

  PageCollector(Precedes precedes, PageLimit limit)
      : precedes_(std::move(precedes)), rows_(precedes_), limit_(limit) {}

  // The keys must differ.
  void Offer(Key key, Row row, size_t bytes) {
    if (first_left_out_ && precedes_(*first_left_out_, key)) return;
    bytes_ += bytes;
    rows_.emplace(std::move(key), SizedRow{std::move(row), bytes});
    while (rows_.size() > limit_.rows || (bytes_ > limit_.bytes && rows_.size() > 1)) {
      auto last = rows_.extract(std::prev(rows_.end()));
      bytes_ -= last.mapped().bytes;
      first_left_out_ = std::move(last.key());
    }
  }

  // Whether more was offered than one page holds.
  bool overflowed() const { return first_left_out_.has_value(); }

  Page<Row> Take() {
    Page<Row> page{.more = overflowed()};
    for (auto& [key, sized] : rows_) page.rows.push_back(std::move(sized.row));
    return page;
  }

 private:
  struct SizedRow {
    Row row;
    size_t bytes = 0;
  };

  Precedes precedes_;
  std::map<Key, SizedRow, Precedes> rows_;
  PageLimit limit_;
  size_t bytes_ = 0;
  std::optional<Key> first_left_out_;
};

}  // namespace natgrad::server

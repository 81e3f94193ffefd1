// A bounded record of the vectors that have left a front. The hypervolume's growth is computed from
// it, since the reference point moves and earlier volumes cannot simply be stored.
#pragma once

#include <cstdint>
#include <vector>

#include "core/pareto/archive/dominance_tree.h"
#include "core/pareto/front_keeper.h"

namespace natgrad {

class Archive;

class FormerMembers {
 public:
  // A memory limit, of half a megabyte. Past it, the half that stayed for the shortest part of the
  // results is forgotten, which makes earlier hypervolumes lower bounds.
  static constexpr size_t kMaxRecords = 8192;

  // `arrival` and `departure` are counts of results.
  void Add(const PaddedValues& values, int64_t arrival, int64_t departure);

  std::vector<FormerMember> Copy(size_t objectives) const;

  void Transfer(Archive& archive);

 private:
  struct Record {
    void Transfer(Archive& archive);

    PaddedValues values = {};
    int64_t arrival = 0;
    int64_t departure = 0;
  };

  std::vector<Record> records_;
};

}  // namespace natgrad

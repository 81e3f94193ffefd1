#include "core/design/latin_hypercube.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "core/design/design_search.h"
#include "core/design/latin_points.h"
#include "core/design/unit_cube.h"
#include "core/support/archive.h"
#include "core/support/stable_hash.h"

namespace natgrad {
namespace {

// Without a budget, the hypercube starts with this many points, and doubles whenever they are used.
constexpr int64_t kFirstLatinPoints = 100;

// These limits bound the memory of a hypercube, and the time to build it again after a restart. A
// design that needs more goes on with a further, independent hypercube.
constexpr int kMaxLatinPoints = 20'000;
constexpr int kMaxLatinNumbers = 2'000'000;
constexpr size_t kMaxLatinBlocks = 32;

int MaxLatinPoints(const UnitCube& cube) {
  return std::min(kMaxLatinPoints, kMaxLatinNumbers / cube.dimension());
}

class LatinDesign final : public Design {
 public:
  LatinDesign(UnitCube cube, uint64_t seed, std::optional<int64_t> size)
      : cube_(std::move(cube)), seed_(seed), size_(size) {}

  void Plan(const Progress& progress) override {
    if (!hypercubes_.empty() && progress.next_index < hypercubes_.back().end()) return;
    const int64_t wanted =
        size_ ? *size_ - progress.points
              : progress.budget_left.value_or(std::max(kFirstLatinPoints, progress.points));
    const int limit = MaxLatinPoints(cube_);
    const auto block = static_cast<int>(
        std::min<double>(std::ceil(static_cast<double>(wanted) / cube_.yield()), limit));
    if (hypercubes_.empty() || hypercubes_.back().blocks.size() == kMaxLatinBlocks ||
        hypercubes_.back().size() + block > limit) {
      hypercubes_.push_back({.begin = progress.next_index});
    }
    hypercubes_.back().blocks.push_back(block);
  }

  std::optional<int64_t> PointCount() const override { return size_; }

  std::optional<Point> At(int64_t index) override {
    const Hypercube& hypercube =
        *std::prev(std::ranges::upper_bound(hypercubes_, index, {}, &Hypercube::begin));
    if (!built_ || built_->begin != hypercube.begin) {
      built_ = {hypercube.begin,
                LatinPoints(cube_.dimension(), CombineHash(seed_, hypercube.begin))};
    }
    while (built_->blocks < hypercube.blocks.size()) {
      built_->points.Extend(hypercube.blocks[built_->blocks++]);
    }
    return cube_.PointAt(built_->points[static_cast<int>(index - hypercube.begin)], index);
  }

  void Transfer(Archive& archive) override { archive(hypercubes_); }

 private:
  // The plan of a hypercube, which together with the seed decides its points.
  struct Hypercube {
    int size() const { return std::accumulate(blocks.begin(), blocks.end(), 0); }
    int64_t end() const { return begin + size(); }
    void Transfer(Archive& archive) { archive(begin, blocks); }

    int64_t begin = 0;             // The index of its first point in the design.
    std::vector<int> blocks = {};  // The number of points that each extension added.
  };

  // The points of the hypercube that was read last.
  struct Built {
    int64_t begin;
    LatinPoints points;
    size_t blocks = 0;
  };

  const UnitCube cube_;
  const uint64_t seed_;
  const std::optional<int64_t> size_;
  std::vector<Hypercube> hypercubes_;
  std::optional<Built> built_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeLatinHypercube(const Problem& problem,
                                                              OptionReader& options) {
  NATGRAD_ASSIGN_OR_RETURN(UnitCube cube, UnitCube::Create("latin-hypercube", problem));
  const std::optional<int64_t> size = options.WholeNumber("size", 1, MaxLatinPoints(cube));
  return MakeDesignSearch("latin-hypercube",
                          std::make_unique<LatinDesign>(std::move(cube), problem.seed, size),
                          problem, options);
}

}  // namespace natgrad

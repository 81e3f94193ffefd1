#include "core/design/sobol.h"

#include <utility>

#include "base/status_macros.h"
#include "core/design/design_search.h"
#include "core/design/sobol_sequence.h"
#include "core/design/unit_cube.h"

namespace natgrad {
namespace {

class SobolDesign final : public Design {
 public:
  SobolDesign(UnitCube cube, uint64_t seed)
      : cube_(std::move(cube)), sequence_(cube_.dimension(), seed) {}

  std::optional<Point> At(int64_t index) override {
    return cube_.PointAt(sequence_.At(index), index);
  }

 private:
  const UnitCube cube_;
  SobolSequence sequence_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Optimizer>> MakeSobol(const Problem& problem,
                                                     OptionReader& options) {
  NATGRAD_ASSIGN_OR_RETURN(UnitCube cube, UnitCube::Create("sobol", problem));
  return MakeDesignSearch("sobol", std::make_unique<SobolDesign>(std::move(cube), problem.seed),
                          problem, options);
}

}  // namespace natgrad

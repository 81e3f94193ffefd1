#include "core/pareto/search/variation/variations.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include "core/pareto/search/variation/chart.h"
#include "core/pareto/search/variation/model_step.h"

namespace natgrad::como {
namespace {

// The ranges of the random factors in this file are heuristics. They are wide, since no variation
// adapts a step size: the distances between members provide the scale.

// Near ones are likelier: each doubling of the rank has the same chance.
int NearMember(const Parents& parents, Random& random) {
  const int count = parents.nearest.size();
  return parents.nearest[std::min<int>(LogUniform(1, count + 1, random), count) - 1];
}

int NearOrAnyMember(const FrontArchive& archive, const Parents& parents, Random& random) {
  const int any = random.Below(archive.size());
  return any == parents.first || random.Below(2) == 0 ? NearMember(parents, random) : any;
}

// One, with the chance 1/2, or two with 1/4, and so on.
int FewChanges(Random& random) {
  int count = 1;
  while (random.Below(2) == 0) ++count;
  return count;
}

// Copies each flat variable of `donor`, and each manifold as a whole, with the chance `share`.
Point Cross(const Space& space, Point point, const Point& donor, double share, Random& random) {
  for (const int i : space.flat_variables()) {
    if (point[i] != donor[i] && random.Uniform() < share) point[i] = donor[i];
  }
  for (const PlacedManifold& placed : space.manifolds()) {
    if (random.Uniform() < share) SetPart(PartOf(donor, placed), placed, point);
  }
  return point;
}

Variation Crossover(const Space& space) {
  return [space](const FrontArchive& archive, const Parents& parents, Random& random) {
    const Point& donor = archive.point(NearOrAnyMember(archive, parents, random));
    return Cross(space, archive.point(parents.first), donor, random.Uniform(0.1, 0.5), random);
  };
}

// Each of these returns an offset from the first parent.
using Step = Eigen::VectorXd (*)(const Chart&, const Parents&, Random&);

Eigen::VectorXd IntoGap(const Chart& chart, const Parents& parents, Random& random) {
  return random.Uniform(0.3, 0.7) * chart.OffsetOf(parents.across_gap);
}

// Goes on in the direction from a neighbour, which extends the front at an edge.
Eigen::VectorXd AwayFromNeighbour(const Chart& chart, const Parents& parents, Random& random) {
  return -LogUniform(0.2, 1.5, random) * chart.OffsetOf(NearMember(parents, random));
}

// Members scatter around the optimal points, so their mean is closer to those than they are.
Eigen::VectorXd ToMean(const Chart& chart, const Parents& parents, Random& random) {
  const int count = std::min<int>(LogUniform(2, 24, random), parents.nearest.size());
  Eigen::VectorXd sum = chart.OffsetOf(parents.across_gap);
  for (int i = 0; i < count; ++i) sum += chart.OffsetOf(parents.nearest[i]);
  return sum / (count + 2);
}

// As in differential evolution. The members' scatter has the shape of the valley that they lie in.
Eigen::VectorXd ByDifference(const Chart& chart, const Parents& parents, Random& random) {
  const int count = parents.nearest.size();
  const int reach = std::min<int>(LogUniform(3, count + 3, random), count);
  const int to = random.Below(reach);
  Eigen::VectorXd difference = chart.OffsetOf(parents.nearest[to]);
  if (const int from = random.Below(reach); from != to) {
    difference -= chart.OffsetOf(parents.nearest[from]);
  }
  difference *= random.Uniform(0.2, 0.9);
  return difference + random.Uniform(0, 0.5) * chart.OffsetOf(parents.across_gap);
}

Eigen::VectorXd InAnyDirection(const Chart& chart, const Parents& parents, Random& random) {
  Eigen::VectorXd direction(chart.dimension());
  random.FillNormal({direction.data(), static_cast<size_t>(direction.size())});
  const double distance = chart.OffsetOf(NearMember(parents, random)).norm();
  return distance * LogUniform(0.05, 1, random) * direction.normalized();
}

// The steps are of any size, so that they polish a variable as well as move it to another basin.
Eigen::VectorXd AlongAxes(const Chart& chart, const Parents& /*parents*/, Random& random) {
  Eigen::VectorXd offset = Eigen::VectorXd::Zero(chart.dimension());
  for (int left = FewChanges(random); left > 0; --left) {
    const double size = LogUniform(0.01, 3, random);
    const int axis = random.Below(chart.dimension());
    offset[axis] = size * random.Normal();
  }
  return offset;
}

// The same step among distant neighbours. Near ones descend from each other, and share their
// errors.
template <Step kStep>
Eigen::VectorXd Widely(const Chart& chart, const Parents& parents, Random& random) {
  Parents distant{
      .first = parents.first,
      .nearest = chart.archive().SparseNeighbours(parents.first, parents.nearest.size(), random)};
  distant.across_gap = NearMember(distant, random);
  return kStep(chart, distant, random);
}

// Gives a few discrete variables another value. An ordered one mostly takes a near level.
Variation LevelChange(const Space& space, std::vector<int> discrete) {
  return [space, discrete = std::move(discrete)](const FrontArchive& archive,
                                                 const Parents& parents, Random& random) {
    Point point = archive.point(parents.first);
    for (int left = FewChanges(random); left > 0; --left) {
      const int i = discrete[random.Below(discrete.size())];
      const Variable& variable = space.variable(i);
      const int64_t levels = variable.levels();
      const int64_t level = variable.NearestLevel(point[i]);
      if (variable.kind() == Variable::Kind::kUnordered) {
        point[i] = variable.Value((level + 1 + random.Below(levels - 1)) % levels);
        continue;
      }
      const bool up = level == 0 || (level < levels - 1 && random.Below(2) == 0);
      const int64_t step = std::min<int64_t>(FewChanges(random), up ? levels - 1 - level : level);
      point[i] = variable.Value(up ? level + step : level - step);
    }
    return point;
  };
}

void Flip(const Space& space, int i, Point& point) {
  const Variable& variable = space.variable(i);
  point[i] = point[i] == variable.lower() ? variable.upper() : variable.lower();
}

Variation SingleFlip(const Space& space) {
  return [space](const FrontArchive& archive, const Parents& parents, Random& random) {
    Point point = archive.point(parents.first);
    Flip(space, space.free_variables()[random.Below(space.free_variables().size())], point);
    return point;
  };
}

// A random run of free variables. Those that are declared side by side often interact, as the
// cells of a layout or the steps of a schedule do.
std::span<const int> RandomRun(const Space& space, double greatest, Random& random) {
  const std::span<const int> free = space.free_variables();
  const size_t length =
      std::min<size_t>(LogUniform(2, std::max(greatest, 3.0), random), free.size());
  return free.subspan(random.Below(free.size() - length + 1), length);
}

// Flips the ends of a short run, and each variable between them with the chance 1/2.
Variation RunFlips(const Space& space) {
  return [space](const FrontArchive& archive, const Parents& parents, Random& random) {
    Point point = archive.point(parents.first);
    const std::span<const int> run = RandomRun(space, 7, random);
    for (const int i : run) {
      if (i == run.front() || i == run.back() || random.Below(2) == 0) Flip(space, i, point);
    }
    return point;
  };
}

// Two-point crossover. A recent result is mostly a kernel's, and may bring parts of another basin.
Variation RunCrossover(const Space& space, bool with_recent) {
  return [space, with_recent](const FrontArchive& archive, const Parents& parents, Random& random) {
    Point point = archive.point(parents.first);
    const Point& donor = with_recent ? archive.recent()[random.Below(archive.recent().size())].point
                                     : archive.point(NearOrAnyMember(archive, parents, random));
    for (const int i : RandomRun(space, space.dimension(), random)) point[i] = donor[i];
    return point;
  };
}

// Raises one variable and lowers another, which keeps a sum and often a limit.
Variation Swap(const Space& space) {
  return [space](const FrontArchive& archive, const Parents& parents, Random& random) {
    Point point = archive.point(parents.first);
    std::vector<int> by_level[2];
    for (const int i : space.free_variables()) {
      by_level[point[i] == space.variable(i).upper() ? 1 : 0].push_back(i);
    }
    for (const std::vector<int>& alike : by_level) {
      if (!alike.empty()) Flip(space, alike[random.Below(alike.size())], point);
    }
    return point;
  };
}

// Repeats the flips that lead from one near member to another, since they have paid there.
Variation BorrowedFlips(const Space& space) {
  return [space](const FrontArchive& archive, const Parents& parents, Random& random) {
    Point point = archive.point(parents.first);
    const Point& from = archive.point(NearMember(parents, random));
    const Point& to = archive.point(NearMember(parents, random));
    for (const int i : space.free_variables()) {
      if (from[i] != to[i]) point[i] = to[i];
    }
    return point;
  };
}

}  // namespace

std::vector<Variation> GeneralVariations(const Space& space) {
  std::vector<Variation> variations = {Crossover(space)};
  const auto coordinates = std::make_shared<const SearchCoordinates>(space);
  const auto add = [&](Step step) {
    variations.emplace_back([space, coordinates, step](const FrontArchive& archive,
                                                       const Parents& parents, Random& random) {
      const Chart chart(space, *coordinates, archive, parents.first);
      return chart.PointAt(step(chart, parents, random));
    });
  };
  if (!coordinates->variables().empty()) {
    for (const Step step :
         {IntoGap, AwayFromNeighbour, ToMean, ByDifference, InAnyDirection, AlongAxes})
      add(step);
    for (const Step step : {Widely<IntoGap>, Widely<ToMean>, Widely<ByDifference>}) add(step);
    if (coordinates->dimension() <= kMaxModelStepDimension) add(ModelStep);
  }
  std::vector<int> discrete = space.flat_variables();
  std::erase_if(discrete, [&](int i) { return !space.variable(i).discrete(); });
  if (!discrete.empty()) variations.push_back(LevelChange(space, std::move(discrete)));
  return variations;
}

std::vector<Variation> BooleanVariations(const Space& space) {
  if (space.free_variables().empty()) return {};
  // Single flips come three times. Most of them repeat a known point, which costs no evaluation but
  // counts as a result without a gain.
  return {SingleFlip(space),
          SingleFlip(space),
          SingleFlip(space),
          LevelChange(space, space.free_variables()),
          RunFlips(space),
          Swap(space),
          BorrowedFlips(space),
          Crossover(space),
          RunCrossover(space, /*with_recent=*/false),
          RunCrossover(space, /*with_recent=*/true)};
}

}  // namespace natgrad::como

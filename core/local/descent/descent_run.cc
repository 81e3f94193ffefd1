#include "core/local/descent/descent_run.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <deque>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/local/descent/chart.h"
#include "core/local/descent/curvature_memory.h"
#include "core/local/descent/differences.h"
#include "core/local/descent/scouts.h"
#include "core/local/line_search.h"
#include "core/space/search_axes.h"

namespace natgrad {
namespace {

// These constants, and the factors on lengths below, are heuristics with no derivation.
// bench/manifold_evaluations.py measures their effect.
//
// A shorter step is taken for rounding error.
constexpr double kLeastStep = 1e-12;
// The spacing of the last source of slopes, which sees past roughness and small plateaus.
constexpr double kWideSpacing = 0.2;
// During a line search, spare workers try these multiples of its first step.
constexpr std::array kSpareMultiples = {0.3, 3.0, 0.1, 0.01, 10.0, 1e-3};
// Scaled values are clamped to this, so that their products stay finite.
constexpr double kGreatestScaled = 1e100;
// Told slopes are checked against differences after this many line searches in a row have gained
// less than this share of what the slopes promised.
constexpr int kMaxPoorLines = 3;
constexpr double kPoorShareOfPromise = 0.1;
// Differences confirm told slopes if the two gradients differ by at most this share of their
// length.
constexpr double kAgreement = 0.01;
// A gain of at most this many times the rounding of the value does not count.
constexpr double kLeastRealGain = 10;
// The shortest step of a scout in the last round, as a share of the longest.
constexpr double kShortestScoutShare = 1e-4;

Point StartOf(const Space& space, bool first, Random& random) {
  if (!first) return space.Sample(random);
  Point start = space.InitialOrSample(random);
  for (const int i : space.flat_variables()) {
    const Variable& variable = space.variable(i);
    if (!variable.discrete() && !variable.initial()) start[i] = RealAxis(variable).Value(0);
  }
  return start;
}

class DescentRun final : public Optimizer {
 public:
  DescentRun(const Space& space, const DescentSettings& settings, bool first, uint64_t seed)
      : space_(space),
        settings_(settings),
        random_(seed),
        chart_(space, StartOf(space, first, random_)),
        memory_(settings.memory),
        last_step_length_(settings.step_size / 2) {
    // The user's first guess is proposed by a wrapper (first_guess.h), so the run only awaits it.
    if (!first || !space.has_initial()) waiting_.push_back(0);
  }

  std::optional<Point> Propose(Ticket ticket) override {
    if (stage_ == Stage::kEnded) return std::nullopt;
    int probe = kSpare;
    if (!waiting_.empty()) {
      probe = waiting_.front();
      waiting_.pop_front();
    }
    in_flight_[ticket] = {stages_, probe};
    return probe == kSpare ? SparePoint() : ProbePoint(probe);
  }

  void Observe(Ticket ticket, const Point& point, const Outcome& outcome) override {
    const auto flight = in_flight_.extract(ticket);
    if (stage_ == Stage::kEnded) return;
    ++results_;
    const bool awaited = flight && IsAwaited(flight.mapped());
    if (awaited && stage_ == Stage::kDifferences) {
      merits_[flight.mapped().second] = Merit(outcome);
      if (--missing_ == 0) TakeDifferences();
      return;
    }
    const bool leads = KeepIfBest(point, outcome);
    if (stage_ == Stage::kStart || (leads && outcome.feasible() != outcome_.feasible())) {
      BeginDescent();
    } else if (stage_ == Stage::kScouts) {
      TakeScout();
    } else if (awaited) {
      TakeLinePoint(outcome);
    }
  }

  void Import(const Point& point, const Outcome& outcome) override {
    if (stage_ == Stage::kEnded) return;
    ++results_;
    if (KeepIfBest(point, outcome) || stage_ == Stage::kStart) BeginDescent();
  }

  void Withdraw(Ticket ticket) override {
    const auto flight = in_flight_.extract(ticket);
    if (flight && IsAwaited(flight.mapped())) waiting_.push_front(flight.mapped().second);
  }

  int GenerationSize() const override {
    return std::max<int>(settings_.population, waiting_.size());
  }

  std::optional<Convergence> Converged() const override {
    if (stage_ != Stage::kEnded) return std::nullopt;
    return Convergence{.message = "no step from the best point leads downhill"};
  }

  Distribution Describe() const override {
    return {.algorithm = "riemannian-gd",
            .updates = moves_,
            .results_used = results_,
            .population = GenerationSize(),
            .center = chart_.center()};
  }

  void Transfer(Archive& archive) override {
    archive(random_, chart_, outcome_, better_result_, memory_, stage_, stages_, waiting_,
            in_flight_, missing_, spares_, source_, confirmed_, poor_lines_, scouts_gained_,
            differences_, merits_, exponent_, slopes_, step_, last_step_length_, direction_, line_,
            moves_, results_);
  }

 private:
  enum class Stage : uint8_t { kStart, kDifferences, kLine, kScouts, kEnded };
  enum class Source : uint8_t { kTold, kForward, kCentral, kWide };

  // Identifies a point in flight: the number of its stage, and of its probe in that stage.
  using Flight = std::pair<int64_t, int>;
  // The probe number of a point that only keeps a spare worker busy.
  static constexpr int kSpare = -1;

  bool IsAwaited(const Flight& flight) const {
    return flight.first == stages_ && flight.second != kSpare;
  }

  bool KeepIfBest(const Point& point, const Outcome& outcome) {
    if (!RanksBefore(outcome, better_result_ ? better_result_->second : outcome_)) return false;
    better_result_.emplace(point, outcome.WithoutResiduals());
    return true;
  }

  // What the descent lowers: the violation until a point is feasible, and the value from then on.
  double Merit(const Outcome& outcome) const {
    if (outcome_.feasible()) return outcome.feasible() ? outcome.value : kInfinity;
    return outcome.failed ? kInfinity : std::min(outcome.Violation(), DBL_MAX);
  }

  double Scaled(double number) const {
    if (number == kInfinity) return number;
    return std::clamp(std::ldexp(number, -exponent_), -kGreatestScaled, kGreatestScaled);
  }

  // Sets exponent_ to suit numbers of this magnitude. The scale cannot change while slopes that
  // were taken in it are remembered.
  void ChooseScale(double magnitude) {
    if (step_.size() > 0 || !memory_.empty()) return;
    magnitude = std::max(magnitude, std::abs(Merit(outcome_)));
    exponent_ = magnitude > 0 ? std::ilogb(magnitude) : 0;
  }

  bool IsRealGain(double merit) const {
    return Merit(outcome_) - merit > kLeastRealGain * DBL_EPSILON * std::abs(Merit(outcome_));
  }

  std::optional<Eigen::VectorXd> ToldSlopes() const {
    if (!outcome_.feasible() || outcome_.gradient.size() != space_.size()) return std::nullopt;
    Eigen::VectorXd slopes = chart_.Slopes(outcome_.gradient);
    if (!slopes.allFinite()) return std::nullopt;
    return slopes;
  }

  Eigen::VectorXd ScaledSlopes(const Eigen::VectorXd& slopes) const {
    return slopes.unaryExpr([&](double slope) { return Scaled(slope); });
  }

  Point ProbePoint(int probe) const {
    if (stage_ == Stage::kStart) return chart_.center();
    if (stage_ == Stage::kDifferences) return chart_.PointAt(differences_.Step(probe));
    return chart_.PointAt(*line_.next() * direction_);
  }

  Point SparePoint() {
    while (stage_ == Stage::kLine && spares_ < std::ssize(kSpareMultiples)) {
      const double multiple = kSpareMultiples[spares_++];
      if (multiple <= LongestMultiple()) return chart_.PointAt(multiple * direction_);
    }
    const double far = 2 * settings_.step_size;
    if (!outcome_.feasible()) {
      if (stage_ != Stage::kStart && random_.Below(2) == 0) return space_.Sample(random_);
      return Scout(space_, chart_, far / 10, far * std::sqrt(chart_.dimension() + 1), random_);
    }
    const double near = stage_ == Stage::kScouts ? far * kShortestScoutShare
                                                 : std::min(last_step_length_, far) / 10;
    return Scout(space_, chart_, near, far, random_);
  }

  void BeginStage(Stage stage, int probes) {
    stage_ = stage;
    ++stages_;
    waiting_.clear();
    for (int probe = 0; probe < probes; ++probe) waiting_.push_back(probe);
    missing_ = probes;
    spares_ = 0;
  }

  // Moves to the best point so far, and returns whether the gain was more than rounding error.
  bool MoveToBetterResult() {
    if (!better_result_) return false;
    auto [point, outcome] = *std::exchange(better_result_, std::nullopt);
    const bool same_levels = std::ranges::all_of(
        chart_.discrete(), [&](int i) { return point[i] == chart_.center()[i]; });
    step_ = chart_.StepTo(point);
    const double length = step_.norm();
    const bool real = IsRealGain(Merit(outcome)) && (length > kLeastStep || !same_levels);
    if (length > kLeastStep && length < kGreatestScaled) last_step_length_ = length;
    if (!same_levels || !(length < kGreatestScaled)) ForgetCurvature();
    chart_.MoveTo(std::move(point));
    outcome_ = std::move(outcome);
    ++moves_;
    return real;
  }

  void ForgetCurvature() {
    memory_.Clear();
    step_.resize(0);
  }

  void BeginDescent() {
    MoveToBetterResult();
    ForgetCurvature();
    last_step_length_ = settings_.step_size / 2;
    poor_lines_ = 0;
    if (outcome_.failed || chart_.dimension() == 0) return BeginScouts();
    source_ = Source::kTold;
    // Central differences also give the length of the first step.
    MeasureSlopes(/*central=*/outcome_.feasible());
  }

  void MeasureSlopes(bool central = false) {
    if (source_ == Source::kTold) {
      if (const std::optional<Eigen::VectorXd> told = ToldSlopes()) {
        ChooseScale(told->lpNorm<Eigen::Infinity>());
        return TakeSlopes(ScaledSlopes(*told), 0);
      }
    }
    central = central || source_ >= Source::kCentral;
    // For a rounding error e, the best spacing is about e^(1/2) for forward differences and e^(1/3)
    // for central ones (Nocedal and Wright, chapter 8). Hence the power 2/3.
    double spacing = central ? std::pow(settings_.spacing, 2.0 / 3) : settings_.spacing;
    if (source_ == Source::kWide) spacing = kWideSpacing;
    differences_ = Differences(chart_, spacing * random_.Uniform(0.8, 1.25), central, random_);
    merits_.assign(differences_.size(), kInfinity);
    if (merits_.empty()) return BeginScouts();
    BeginStage(Stage::kDifferences, differences_.size());
  }

  void TakeDifferences() {
    std::vector<double> rises = std::exchange(merits_, {});
    double magnitude = 0;
    for (const double merit : rises) {
      if (merit < kInfinity) magnitude = std::max(magnitude, std::abs(merit));
    }
    ChooseScale(magnitude);
    for (double& rise : rises) rise = Scaled(rise) - Scaled(Merit(outcome_));
    const Eigen::VectorXd slopes = differences_.Slopes(rises);
    const std::optional<Eigen::VectorXd> told = ToldSlopes();
    confirmed_ = told && (ScaledSlopes(*told) - slopes).norm() <= kAgreement * slopes.norm();
    if (!outcome_.feasible() && slopes.isZero(0)) return BeginScouts();
    TakeSlopes(slopes, differences_.Curvature(rises));
  }

  void TakeSlopes(const Eigen::VectorXd& slopes, double curvature) {
    if (step_.size() > 0) memory_.Add(std::exchange(step_, {}), slopes - slopes_);
    slopes_ = slopes;
    BeginLine(curvature);
  }

  // Sets direction_ to the first step of a line search, and returns whether it leads downhill.
  bool ChooseDirection(double curvature) {
    Eigen::VectorXd free(slopes_.size());
    for (int i = 0; i < free.size(); ++i) free[i] = chart_.Blocked(i, -slopes_[i]) ? 0 : 1;
    if (std::optional<Eigen::VectorXd> step = memory_.Step(slopes_, free)) {
      direction_ = *std::move(step);
    } else {
      direction_ = -slopes_.cwiseProduct(free);
      direction_ /= std::max(curvature, direction_.norm() / (2 * last_step_length_));
    }
    for (int i = 0; i < free.size(); ++i) {
      if (chart_.Blocked(i, direction_[i])) direction_[i] = 0;
    }
    if (!direction_.allFinite()) return false;
    direction_ *= std::min(1.0, LongestMultiple());
    return direction_.norm() > kLeastStep &&
           -slopes_.dot(direction_) > DBL_EPSILON * std::abs(Scaled(Merit(outcome_)));
  }

  double LongestMultiple() const {
    const double reach =
        std::max(2 * settings_.step_size * std::sqrt(direction_.size()), 4 * last_step_length_);
    return std::min(reach / direction_.norm(), chart_.LongestMultiple(direction_));
  }

  void BeginLine(double curvature) {
    if (!ChooseDirection(curvature)) return RecoverFromFailedLine();
    line_ = LineSearch(Scaled(Merit(outcome_)), slopes_.dot(direction_),
                       std::max(1.0, LongestMultiple()));
    BeginStage(Stage::kLine, 1);
  }

  void TakeLinePoint(const Outcome& outcome) {
    line_.Record(Scaled(Merit(outcome)));
    const bool told = source_ == Source::kTold && !outcome_.gradient.empty();
    const auto [multiple, merit] = line_.best();
    // A better step is worth more evaluations only if a gradient costs many and workers are few.
    const bool enough = multiple > 0 && (told || spares_ > 0);
    if (!enough && line_.next() && *line_.next() * direction_.norm() > kLeastStep) {
      return waiting_.push_back(0);
    }
    const double promise = -multiple * slopes_.dot(direction_);
    const bool poor = told && Scaled(Merit(outcome_)) - merit < kPoorShareOfPromise * promise;
    poor_lines_ = poor ? poor_lines_ + 1 : 0;
    if (multiple == 0 || !MoveToBetterResult()) return RecoverFromFailedLine();
    if (poor_lines_ >= kMaxPoorLines) return TakeNextSource();
    if (std::exchange(confirmed_, false)) source_ = Source::kTold;
    MeasureSlopes();
  }

  // Handles slopes that gave no way down. The run first tries without the L-BFGS memory, and then
  // with the next source of slopes.
  void RecoverFromFailedLine() {
    if (memory_.empty()) return TakeNextSource();
    memory_.Clear();
    if (step_.size() == 0 && !better_result_) return BeginLine(0);
    MoveToBetterResult();
    ForgetCurvature();
    MeasureSlopes();
  }

  void TakeNextSource() {
    MoveToBetterResult();
    ForgetCurvature();
    poor_lines_ = 0;
    if (source_ == Source::kWide) return BeginScouts();
    if (source_ == Source::kTold && ToldSlopes()) {
      source_ = Source::kForward;
    } else {
      source_ = source_ == Source::kCentral ? Source::kWide : Source::kCentral;
    }
    // Wrong slopes may have kept the steps short, so the last step says little about the right
    // length.
    last_step_length_ =
        std::max(last_step_length_, source_ == Source::kWide ? kWideSpacing : settings_.spacing);
    MeasureSlopes();
  }

  void BeginScouts() {
    BeginStage(Stage::kScouts, 0);
    missing_ = ScoutsPerRound(chart_);
    scouts_gained_ = false;
  }

  void TakeScout() {
    if (better_result_ && outcome_.failed) return BeginDescent();
    if (MoveToBetterResult()) scouts_gained_ = true;
    if (--missing_ > 0) return;
    if (scouts_gained_) return BeginDescent();
    BeginStage(Stage::kEnded, 0);
  }

  const Space space_;
  const DescentSettings settings_;
  Random random_;
  Chart chart_;
  Outcome outcome_ = Outcome::Failure();  // The outcome at the chart's center.
  // The best result, if it is better than the center's.
  std::optional<std::pair<Point, Outcome>> better_result_;
  CurvatureMemory memory_;

  Stage stage_ = Stage::kStart;
  int64_t stages_ = 0;
  std::deque<int> waiting_;
  absl::flat_hash_map<Ticket, Flight> in_flight_;
  int missing_ = 0;  // The results until the differences or the scouts are complete.
  int spares_ = 0;   // How many of kSpareMultiples this line has used.

  Source source_ = Source::kTold;  // A center without a gradient takes forward differences.
  bool confirmed_ = false;         // Whether the last differences agreed with told slopes.
  int poor_lines_ = 0;
  bool scouts_gained_ = false;

  Differences differences_;
  std::vector<double> merits_;  // The merit at each probe of differences_.
  int exponent_ = 0;            // Merits and slopes are divided by 2 to this power.
  Eigen::VectorXd slopes_;
  Eigen::VectorXd step_;     // The step from where slopes_ were taken. Empty if that is the center.
  double last_step_length_;  // The last step's length. Without a memory the next is twice as long.
  Eigen::VectorXd direction_;
  LineSearch line_;

  int64_t moves_ = 0;
  int64_t results_ = 0;
};

}  // namespace

std::unique_ptr<Optimizer> MakeDescentRun(const Space& space, const DescentSettings& settings,
                                          bool first, uint64_t seed) {
  return std::make_unique<DescentRun>(space, settings, first, seed);
}

}  // namespace natgrad

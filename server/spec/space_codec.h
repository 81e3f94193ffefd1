// Translates a space and its points between the API's messages and core's vectors of numbers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/rounding_grid.h"
#include "core/space/space.h"
#include "natgrad/v1/session.pb.h"
#include "server/spec/value_codec.h"

namespace natgrad::server {

using Params = google::protobuf::Map<std::string, v1::Value>;

// A checked space, with the means to encode and decode its points and gradients.
class SpaceCodec {
 public:
  // Errors name fields such as "parameters[2].real.lower" or "rules[1]".
  static absl::StatusOr<SpaceCodec> Create(const v1::Spec& spec);

  const Space& space() const { return space_; }
  // The rounding grids of the variables that have a precision.
  const RoundingGrids& grids() const { return grids_; }

  // Leaves out the inactive parameters.
  void Encode(const Point& point, Params& params) const;
  // Also encodes the inactive parameters, as for learning the shapes of all values.
  void EncodeAll(const Point& point, Params& params) const;

  // Reads a point from a client: checks that it lies in the space and keeps the rules, and removes
  // rounding error. Whatever is given for an inactive parameter is ignored, and the point is
  // canonical. Errors name fields such as `params["x"]`, or "params" for a broken rule.
  absl::StatusOr<Point> Admit(const Params& params) const;

  // As Admit, for a point that is yet to be evaluated, which must also fit the precisions.
  // Otherwise a worker could not write it, and the search would learn that the point fails.
  absl::StatusOr<Point> AdmitDesign(const Params& params) const;

  // Why AdmitDesign refuses a point: because of one parameter, or else because of one rule.
  struct Misfit {
    bool is_rule = false;
    std::string name;  // The parameter's name, or the rule's text.
    std::string cause;
  };
  std::optional<Misfit> FindMisfit(const Params& params) const;

  // Reads a stored point, without checking its range or the rules. It returns exactly what Encode
  // was given, if that was canonical.
  absl::StatusOr<Point> Decode(const Params& params) const;

  // Checks a gradient at `point` from a client, and returns it for storing, with each entry in its
  // parameter's shape. Entries for inactive parameters are dropped. Errors name fields such as
  // `gradient["x"]`.
  absl::StatusOr<Params> AdmitGradient(const Params& told, const Point& point) const;

  // Returns a stored gradient in the layout of a point, with zeros for a parameter that has no
  // entry. An empty gradient gives an empty vector.
  absl::StatusOr<std::vector<double>> DecodeGradient(const Params& gradient) const;

 private:
  SpaceCodec(Space space, std::vector<ValueCodec> values)
      : space_(std::move(space)), values_(std::move(values)) {}

  // Returns a flag for each parameter.
  std::vector<bool> InactiveParameters(const Point& point) const;

  // Each of these fills `point`, unless it finds a misfit. ReadValues checks ranges only if
  // `admit`.
  std::optional<Misfit> ReadValues(const Params& params, bool admit, Point& point) const;
  std::optional<Misfit> ReadAllowed(const Params& params, Point& point) const;
  std::optional<Misfit> ReadDesign(const Params& params, Point& point) const;

  Space space_;
  std::vector<ValueCodec> values_;
  RoundingGrids grids_;
};

}  // namespace natgrad::server

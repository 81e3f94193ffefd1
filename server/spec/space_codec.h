// Translates a space and its points between the API's messages and core's vectors of numbers.
#pragma once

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
  // Errors name fields such as "parameters[2].real.lower".
  static absl::StatusOr<SpaceCodec> Create(const v1::Spec& spec);

  const Space& space() const { return space_; }
  // The rounding grids of the variables that have a precision.
  const RoundingGrids& grids() const { return grids_; }

  void Encode(const Point& point, Params& params) const;

  // Reads a point from a client: checks that it lies in the space, and removes rounding error.
  // Errors name fields such as `params["x"]`.
  absl::StatusOr<Point> Admit(const Params& params) const;

  // As Admit, for the value of the parameter at that position alone.
  absl::StatusOr<std::vector<double>> AdmitValue(size_t parameter, const v1::Value& value) const;

  // Reads a stored point, without checking its range. It returns exactly what Encode was given.
  absl::StatusOr<Point> Decode(const Params& params) const;

  // Checks a gradient from a client, and returns it for storing, with each entry in its parameter's
  // shape. Errors name fields such as `gradient["x"]`.
  absl::StatusOr<Params> AdmitGradient(const Params& told) const;

  // Returns the derivatives in the layout of a point, with zeros for a parameter that has no entry.
  // An empty gradient gives an empty vector.
  absl::StatusOr<std::vector<double>> DecodeGradient(const Params& gradient) const;

 private:
  SpaceCodec(Space space, std::vector<ValueCodec> values)
      : space_(std::move(space)), values_(std::move(values)) {}

  absl::StatusOr<Point> Read(const Params& params, bool admit) const;

  Space space_;
  std::vector<ValueCodec> values_;
  RoundingGrids grids_;
};

}  // namespace natgrad::server

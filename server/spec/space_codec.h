#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/space/rounding_grid.h"
#include "core/space/space.h"
#include "natgrad/v1/space.pb.h"
#include "server/spec/value_codec.h"

namespace natgrad::server {

using Params = google::protobuf::Map<std::string, v1::Value>;

// A space as the API declares it, and its points as the API carries them.
class SpaceCodec {
 public:
  // Errors name fields from "parameters" on.
  static absl::StatusOr<SpaceCodec> Create(
      const google::protobuf::RepeatedPtrField<v1::Parameter>& parameters);

  const Space& space() const { return space_; }
  // Of the variables that have a precision.
  const RoundingGrids& grids() const { return grids_; }

  void Encode(const Point& point, Params& params) const;

  // The point that a client means, if it lies in the space. Errors name fields from "params" on.
  absl::StatusOr<Point> Admit(const Params& params) const;

  // Exactly the point that Encode was given.
  absl::StatusOr<Point> Decode(const Params& params) const;

  // A told gradient as it is stored, each entry in its parameter's shape. Errors name fields from
  // "gradient" on.
  absl::StatusOr<Params> AdmitGradient(const Params& told) const;

  // In the layout of a point, with zeros where a parameter has no entry. Empty if all have none.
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

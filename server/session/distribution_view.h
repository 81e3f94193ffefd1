#pragma once

#include "core/distribution.h"
#include "natgrad/v1/distribution.pb.h"
#include "server/spec/goal.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// The distribution as the API shows it, with variables by name.
// The name of a Gaussian's variable, which on a manifold is a tangent direction.
std::string CoordinateName(const Space& space, int variable);

v1::Distribution ViewDistribution(const Distribution& distribution, const SpaceCodec& codec,
                                  const Goal& goal);

}  // namespace natgrad::server

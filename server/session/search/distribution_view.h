// Turns an optimizer's description of its distribution into the API's message.
#pragma once

#include "core/distribution.h"
#include "natgrad/v1/distribution.pb.h"
#include "server/spec/goal.h"
#include "server/spec/space_codec.h"

namespace natgrad::server {

// Returns the name of a Gaussian's variable, which on a manifold is a tangent direction.
std::string CoordinateName(const Space& space, int variable);

v1::Distribution ViewDistribution(const Distribution& distribution, const SpaceCodec& codec,
                                  const Goal& goal);

}  // namespace natgrad::server

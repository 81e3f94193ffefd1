// The constructors of the manifolds. Each is defined in the file of its name. They do not check
// their sizes, so other code calls MakeManifold (factory.h).
#pragma once

#include <memory>

#include "core/manifold/manifold.h"

namespace natgrad {

std::shared_ptr<const Manifold> MakeSphere(int size);
std::shared_ptr<const Manifold> MakeTorus(int size);
std::shared_ptr<const Manifold> MakeRotation(int size);
std::shared_ptr<const Manifold> MakeRigidMotion(int size);
std::shared_ptr<const Manifold> MakeSpd(int size);
std::shared_ptr<const Manifold> MakeFixedRank(int rows, int columns, int rank);
std::shared_ptr<const Manifold> MakeStiefel(int rows, int columns);
std::shared_ptr<const Manifold> MakeGrassmann(int rows, int columns);

}  // namespace natgrad

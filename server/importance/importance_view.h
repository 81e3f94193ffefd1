// Turns what an analysis of importance has found into the API's messages.
#pragma once

#include "core/importance/findings.h"
#include "core/space/space.h"
#include "natgrad/v1/importance.pb.h"

namespace natgrad::server {

// Sets the effects, the leeways and their refusals.
void ViewFindings(const Space& space, const importance::Findings& findings, v1::Importance& view);

v1::Contour ViewContour(const Space& space, const importance::Contour& contour);

}  // namespace natgrad::server

// The shape of a parameter's values, and the field of v1::Value that carries them. The server and
// the worker both ask here, since the worker checks a job's templates before it has a server.
#pragma once

#include <cstdint>

#include "natgrad/v1/space.pb.h"

namespace natgrad {

struct ValueLayout {
  enum class Form : uint8_t {
    kUnknown,  // The parameter has no kind, or one from a newer release.
    kReal,
    kInteger,
    kOption,  // One of `options`, as it was declared.
    kArray,
    kSpins,
    kBits,
  };

  // Whether the values are real numbers, so that a gradient may have an entry for the parameter.
  bool holds_reals() const { return form == Form::kReal || form == Form::kArray; }

  Form form = Form::kUnknown;
  int64_t rows = 0;     // The elements of a list, or the rows of a matrix. Zero for a scalar.
  int64_t columns = 0;  // Zero for all but a matrix.
  // Points into the parameter. Null unless the form is kOption.
  const google::protobuf::RepeatedPtrField<v1::Value>* options = nullptr;
};

// Reads the declared sizes as they are, without checking them. A kind needs no code here if its
// value is a list of `size` reals, or a matrix of `rows` by `columns` reals.
ValueLayout LayoutOf(const v1::Parameter& parameter);

// Whether the parameter's values are reals that no step, list or series confines to a grid.
bool IsContinuous(const v1::Parameter& parameter);

// Returns the field of Parameter.kind that is set, such as "rigid_motion", or null if none is.
const google::protobuf::FieldDescriptor* KindField(const v1::Parameter& parameter);

}  // namespace natgrad

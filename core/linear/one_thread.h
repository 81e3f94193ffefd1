#pragma once

#include <cblas.h>

#include <mutex>

namespace natgrad {

// Comes before every call of OpenBLAS or LAPACKE. kernels.h says why.
inline void PinToOneThread() {
  static std::once_flag pinned;
  std::call_once(pinned, openblas_set_num_threads, 1);
}

}  // namespace natgrad

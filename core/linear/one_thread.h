// Keeps OpenBLAS on one thread, so that its results do not depend on the number of cores.
#pragma once

#include <cblas.h>

#include <mutex>

namespace natgrad {

// Call this before every call of OpenBLAS or LAPACKE.
inline void PinToOneThread() {
  static std::once_flag pinned;
  std::call_once(pinned, openblas_set_num_threads, 1);
}

}  // namespace natgrad

// Keeps the CPUs that the program was started with.
//
// conda-forge's muparser loads GCC's OpenMP library, although natgrad uses no OpenMP. If
// OMP_PROC_BIND or OMP_PLACES is set, as it often is for a simulator, that library binds the main
// thread to one CPU as it loads. Every thread and every simulator would inherit the binding.
#include <sched.h>

#include <array>

namespace natgrad::cli {
namespace {

// Room for 8,192 CPUs, which is the most that Linux supports on x86-64.
using Cpus = std::array<cpu_set_t, 8>;

Cpus cpus_at_start;
bool knows_cpus_at_start = false;

void RememberCpus() {
  knows_cpus_at_start = sched_getaffinity(0, sizeof(cpus_at_start), cpus_at_start.data()) == 0;
}

// The loader calls this section's functions before the constructors of any library.
[[gnu::section(".preinit_array"), gnu::used]] void (*const kBeforeLibraries)() = RememberCpus;

// The loader calls the program's constructors after theirs.
[[gnu::constructor]] void RestoreCpus() {
  Cpus cpus = {};
  if (!knows_cpus_at_start || sched_getaffinity(0, sizeof(cpus), cpus.data()) != 0) return;
  // Setting them needlessly would keep the process from CPUs that its container gains later.
  if (CPU_EQUAL_S(sizeof(cpus), cpus.data(), cpus_at_start.data())) return;
  sched_setaffinity(0, sizeof(cpus_at_start), cpus_at_start.data());
}

}  // namespace
}  // namespace natgrad::cli

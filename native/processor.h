// The kernels that this processor can run. The choice is never the build's: a cluster's nodes may
// share one install.
#pragma once

#include <string>
#include <vector>

#include "error.h"
#include "kernels.h"

namespace renewnat {

struct NamedKernels {
  std::string name;
  const Kernels* kernels;
};

// The quickest first.
inline std::vector<NamedKernels> usable_kernels() {
  std::vector<NamedKernels> usable;
#if defined(__x86_64__)
#if defined(VNNI_IS_EMULATED)
  const bool has_vnni = true;
#else
  const bool has_vnni = __builtin_cpu_supports("avx512vnni") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl");
#endif
  if (has_vnni) usable.push_back({"vnni", &vnni_kernels});
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    usable.push_back({"avx2", &avx2_kernels});
  }
#endif
  usable.push_back({"plain", &plain_kernels});
  return usable;
}

inline const Kernels& kernels_named(const std::string& name) {
  std::string names;
  for (const NamedKernels& each : usable_kernels()) {
    if (each.name == name) return *each.kernels;
    names += (names.empty() ? "" : ", ") + each.name;
  }
  throw Error("This processor cannot run the kernels '" + name + "'. It has: " + names + ".");
}

}  // namespace renewnat

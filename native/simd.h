// All that depends on the processor. kernels.cpp is compiled once for each branch.
#pragma once

#include <cstdint>
#include <cstring>
#if defined(KERNELS_VNNI) || defined(KERNELS_AVX2)
#include <immintrin.h>
#endif

namespace {

// A tile of a product has ROWS x VECTORS sums, which fill the registers.
#if defined(KERNELS_VNNI)
constexpr int LANES = 16, ROWS = 6, VECTORS = 4;
constexpr bool SUMS_IN_16_BITS = false;
#elif defined(KERNELS_AVX2)
constexpr int LANES = 8, ROWS = 6, VECTORS = 2;
constexpr bool SUMS_IN_16_BITS = true;
#else
constexpr int LANES = 4, ROWS = 4, VECTORS = 2;
constexpr bool SUMS_IN_16_BITS = true;
#endif

using Floats = float __attribute__((vector_size(4 * LANES)));
using Ints = int32_t __attribute__((vector_size(4 * LANES)));
using Words = uint32_t __attribute__((vector_size(4 * LANES)));
using Halves = uint16_t __attribute__((vector_size(4 * LANES)));
using SignedHalves = int16_t __attribute__((vector_size(4 * LANES)));
using Bytes = uint8_t __attribute__((vector_size(LANES)));

// add_products: to each lane's sum, the four products of its unsigned and its signed bytes.
// widened:      those sums as 32-bit numbers.
// any:          whether a comparison holds in any lane.
// store_bytes:  the lowest byte of each lane of four vectors.

#if defined(KERNELS_VNNI)

using Sums = Ints;

inline Sums add_products(Sums sums, Ints unsigned_bytes, Ints signed_bytes) {
  return (Sums)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)unsigned_bytes, (__m512i)signed_bytes);
}

inline Ints widened(Sums sums) { return sums; }

inline bool any(Ints holds) { return _mm512_test_epi32_mask((__m512i)holds, (__m512i)holds) != 0; }

#elif defined(KERNELS_AVX2)

using Sums = Halves;

inline Sums add_products(Sums sums, Ints unsigned_bytes, Ints signed_bytes) {
  __m256i pairs = _mm256_maddubs_epi16((__m256i)unsigned_bytes, (__m256i)signed_bytes);
  asm("vpaddw %1, %0, %0" : "+x"(sums) : "x"(pairs));  // a + would be reordered, and spill
  return sums;
}

inline Ints widened(Sums sums) {
  return (Ints)_mm256_madd_epi16((__m256i)sums, _mm256_set1_epi16(1));
}

inline bool any(Ints holds) { return _mm256_movemask_ps((__m256)holds) != 0; }

#else

using Sums = Halves;

inline Sums add_products(Sums sums, Ints unsigned_bytes, Ints signed_bytes) {
  auto left = (Halves)unsigned_bytes, right = (Halves)signed_bytes;
  auto low = (Halves)((SignedHalves)(right << 8) >> 8), high = (Halves)((SignedHalves)right >> 8);
  return sums + (left & 255) * low + (left >> 8) * high;
}

inline Ints widened(Sums sums) { return ((Ints)((Words)sums << 16) >> 16) + ((Ints)sums >> 16); }

inline bool any(Ints holds) { return (holds[0] | holds[1] | holds[2] | holds[3]) != 0; }

#endif

inline void store_bytes(uint8_t* to, const Ints (&from)[4]) {
#if defined(KERNELS_AVX2)
  __m256i low = _mm256_packus_epi32((__m256i)(from[0] & 255), (__m256i)(from[1] & 255));
  __m256i high = _mm256_packus_epi32((__m256i)(from[2] & 255), (__m256i)(from[3] & 255));
  __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
  _mm256_storeu_si256((__m256i*)to,
                      _mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high), order));
#elif defined(KERNELS_VNNI)
  __m512i low = _mm512_packus_epi32((__m512i)(from[0] & 255), (__m512i)(from[1] & 255));
  __m512i high = _mm512_packus_epi32((__m512i)(from[2] & 255), (__m512i)(from[3] & 255));
  const Ints order{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  __m512i bytes = _mm512_permutexvar_epi32((__m512i)order, _mm512_packus_epi16(low, high));
  std::memcpy(to, &bytes, sizeof bytes);
#else
  for (const Ints& vector : from) {
    Bytes bytes = __builtin_convertvector(vector, Bytes);
    std::memcpy(to, &bytes, LANES);
    to += LANES;
  }
#endif
}

}  // namespace

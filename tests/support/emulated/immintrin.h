// The two AVX-512 instructions that native/simd.h names, from their definitions in Intel's manual.
// In front of the compiler's own header, this lets any processor run the VNNI kernels.
#pragma once

using __m512i = int __attribute__((vector_size(64)));

static inline __m512i _mm512_dpbusd_epi32(__m512i sums, __m512i unsigned_bytes,
                                          __m512i signed_bytes) {
  using Unsigned = unsigned __attribute__((vector_size(64)));
  for (int shift = 0; shift < 32; shift += 8) {
    __m512i left = (unsigned_bytes >> shift) & 255;
    __m512i right = (__m512i)((Unsigned)signed_bytes << (24 - shift)) >> 24;
    sums += left * right;
  }
  return sums;
}

static inline unsigned short _mm512_test_epi32_mask(__m512i left, __m512i right) {
  unsigned short mask = 0;
  for (int lane = 0; lane < 16; lane++) mask |= ((left[lane] & right[lane]) != 0) << lane;
  return mask;
}

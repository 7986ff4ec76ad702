// The AVX-512 instructions that native/simd.h names, from their definitions in Intel's manual.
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

// In each 128 bits, the left's numbers and then the right's, saturated to half their width.
template <class Wide, class Narrow>
static inline __m512i packed(__m512i left, __m512i right) {
  constexpr int IN_128 = 16 / sizeof(Wide), MOST = static_cast<Narrow>(-1);
  Wide from[2][4 * IN_128];
  Narrow to[8 * IN_128];
  __builtin_memcpy(from[0], &left, 64);
  __builtin_memcpy(from[1], &right, 64);
  for (int i = 0; i < 8 * IN_128; i++) {
    const int number = from[i / IN_128 % 2][i / (2 * IN_128) * IN_128 + i % IN_128];
    to[i] = number < 0 ? 0 : number > MOST ? MOST : number;
  }
  __builtin_memcpy(&left, to, 64);
  return left;
}

static inline __m512i _mm512_packus_epi32(__m512i left, __m512i right) {
  return packed<int, unsigned short>(left, right);
}

static inline __m512i _mm512_packus_epi16(__m512i left, __m512i right) {
  return packed<short, unsigned char>(left, right);
}

static inline __m512i _mm512_permutexvar_epi32(__m512i order, __m512i values) {
  __m512i result{};
  for (int lane = 0; lane < 16; lane++) result[lane] = values[order[lane] & 15];
  return result;
}

// Arithmetic on vectors of any width.
//
// Nothing here or in the kernels may call the standard library's inline functions: the linker keeps
// one copy of each, and that could be the one with instructions that this processor lacks.
#pragma once

#include <utility>

#include "kernels.h"
#include "simd.h"

#ifndef UNROLLED  // the sanitizers' build does without, and compiles in a fraction of the time
#define UNROLLED _Pragma("GCC unroll 24")
#endif

namespace {

using renewnat::Columns;
using renewnat::Range;
using renewnat::Ranking;
using renewnat::Rows;
using renewnat::RUN;
using renewnat::View;

inline int smaller(int left, int right) { return left < right ? left : right; }
inline int vectors_in(int count) { return (count + LANES - 1) / LANES; }
inline float* row(const View& view, int index) { return view.data + index * view.stride; }

template <class Value = Floats>
inline Value load(const void* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
inline void store(void* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

inline Floats all(float value) { return value - Floats{}; }
inline Ints all(int32_t value) { return value - Ints{}; }
inline Floats larger(Floats left, Floats right) { return left > right ? left : right; }
inline Floats plus(Floats left, Floats right) { return left + right; }

inline Floats square_root(Floats values) {
  UNROLLED for (int lane = 0; lane < LANES; lane++) values[lane] = __builtin_sqrtf(values[lane]);
  return values;
}

using EachLane = std::make_integer_sequence<int, LANES>;

inline Ints lane_numbers() {
  Ints numbers{};
  UNROLLED for (int lane = 0; lane < LANES; lane++) numbers[lane] = lane;
  return numbers;
}

// Lane i comes from the lane Order::of(i) of both vectors, counted through.
template <class Order, int... LANE>
inline Floats shuffled(Floats left, Floats right, std::integer_sequence<int, LANE...> /*lanes*/) {
#if defined(__clang__)
  return __builtin_shufflevector(left, right, Order::of(LANE)...);
#else
  return __builtin_shuffle(left, right, Ints{Order::of(LANE)...});
#endif
}

// Orders that move blocks of SIZE lanes.
template <int SIZE>
struct Swapped {
  static constexpr int of(int lane) { return lane ^ SIZE; }
};
template <int SIZE>
struct EvenBlocks {
  static constexpr int of(int lane) { return (lane & SIZE) ? LANES + lane - SIZE : lane; }
};
template <int SIZE>
struct OddBlocks {
  static constexpr int of(int lane) { return EvenBlocks<SIZE>::of(lane) + SIZE; }
};

template <int SIZE>
inline Floats swapped(Floats values) {
  return shuffled<Swapped<SIZE>>(values, values, EachLane{});
}

// Each lane gets the sum of all that are a multiple of STEP away.
template <int STEP = 1>
inline Floats summed(Floats values) {
  if constexpr (STEP < LANES) return summed<2 * STEP>(values + swapped<STEP>(values));
  return values;
}

// Lane i joins all lanes of vectors[i], which is far quicker than one vector at a time.
template <int SIZE = 1, class Join>
inline Floats each_joined(Floats (&vectors)[LANES], const Join& join) {
  UNROLLED for (int i = 0; i < LANES; i += 2 * SIZE) {
    Floats upper = vectors[i], lower = vectors[i + SIZE];
    vectors[i] = join(shuffled<EvenBlocks<SIZE>>(upper, lower, EachLane{}),
                      shuffled<OddBlocks<SIZE>>(upper, lower, EachLane{}));
  }
  if constexpr (2 * SIZE < LANES) return each_joined<2 * SIZE>(vectors, join);
  return vectors[0];
}

template <int SIZE = 1>
inline void transpose(Floats (&square)[LANES]) {
  UNROLLED for (int i = 0; i < LANES; i++) {
    if (i & SIZE) continue;
    Floats upper = square[i], lower = square[i | SIZE];
    square[i] = shuffled<EvenBlocks<SIZE>>(upper, lower, EachLane{});
    square[i | SIZE] = shuffled<OddBlocks<SIZE>>(upper, lower, EachLane{});
  }
  if constexpr (2 * SIZE < LANES) transpose<2 * SIZE>(square);
}

constexpr float ROUNDER = 0x1.8p23F;  // added to a float, it leaves the nearest integer in its bits

// To four digits, for x up to 80. The floor keeps later products from becoming slow subnormals.
inline Floats exponential(Floats x) {
  Floats power = larger(x, all(-50.0F)) * 1.442695041F;
  Floats rounded = power + ROUNDER;
  Floats rest = power - (rounded - ROUNDER);
  Floats series = 0.009618129F * rest + 0.055504109F;  // Taylor's, of 2^rest
  series = ((series * rest + 0.240226507F) * rest + 0.693147181F) * rest + 1.0F;
  return (Floats)((Words)series + ((Words)rounded << 23));
}

template <int VALUE>
struct Size {
  static constexpr int value = VALUE;
};

template <int MOST, class Work>
inline void with_size(int size, int begin, const Work& work) {
  if (size == MOST) {
    work(Size<MOST>{}, begin);
  } else if constexpr (MOST > 1) {
    with_size<MOST - 1>(size, begin, work);
  }
}

// Calls work(Size<n>, begin) for tiles of up to MOST. The last two share what is left evenly.
template <int MOST, class Work>
inline void in_tiles(int begin, int end, const Work& work) {
  while (begin < end) {
    int left = end - begin;
    int size = left > MOST && left < 2 * MOST ? (left + 1) / 2 : smaller(left, MOST);
    with_size<MOST>(size, begin, work);
    begin += size;
  }
}

}  // namespace

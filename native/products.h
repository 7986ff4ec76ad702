// Matrix products in int8.
//
// Without VNNI it is twice as quick to sum in 16 bits. Each half of a lane then sums the 32
// products of one *strand* of a run: the first two numbers of each quad, or the last two. By
// Cauchy-Schwarz that sum is at most the product of the two strands' lengths, and the scales keep
// those under 256 and 128. So no sum overflows. With VNNI the scales are the same, so that every
// processor finds the same integers.
#pragma once

#include "vectors.h"

namespace {

struct Limits {
  float largest;  // of a number
  float longest;  // of a strand. Rounding adds less than 3.
  float zero;
};
constexpr Limits OF_ROWS{127, 253, 128}, OF_COLUMNS{63, 125, 0};

// The square of a row's scale is the highest of these.
inline Floats squared_scales(const float* from, int depth, const Limits& limits) {
  Floats largest{}, longest{};  // both squared
  for (int run = 0; run < depth; run += RUN) {
    Floats strands{}, in_run{};
    UNROLLED for (int i = 0; i < RUN; i += LANES) {
      Floats squares = load(from + run + i) * load(from + run + i);
      in_run = larger(in_run, squares);
      strands += squares;
    }
    largest = larger(largest, in_run);
    longest = larger(longest, summed<4>(strands + swapped<1>(strands)));
  }
  return larger(largest * (1 / (limits.largest * limits.largest)),
                longest * (1 / (limits.longest * limits.longest)));
}

// Of up to LANES rows from `first`, each in its lane.
inline Floats scales_of(const View& from, int first, int depth, const Limits& limits) {
  Floats squared[LANES];
  for (int lane = 0; lane < LANES; lane++) {
    const bool exists = first + lane < from.rows;
    squared[lane] = exists ? squared_scales(row(from, first + lane), depth, limits) : Floats{};
  }
  return square_root(each_joined(squared, larger) + 1e-30F);
}

inline void quantize_row(const float* from, int depth, float factor, float zero, uint8_t* to) {
  for (int i = 0; i < depth; i += 4 * LANES) {
    Ints rounded[4];
    UNROLLED for (int v = 0; v < 4; v++) {
      rounded[v] = (Ints)(load(from + i + v * LANES) * factor + (ROUNDER + zero));
    }
    store_bytes(to + i, rounded);
  }
}

inline void quantize(View from, Rows to) {
  for (int first = 0; first < from.rows; first += LANES) {
    const Floats scales = scales_of(from, first, to.depth, OF_ROWS), factors = 1.0F / scales;
    for (int i = first; i < smaller(first + LANES, from.rows); i++) {
      uint8_t* bytes = to.bytes + std::ptrdiff_t{i} * to.depth;
      quantize_row(row(from, i), to.depth, factors[i - first], OF_ROWS.zero, bytes);
      to.scales[i] = scales[i - first];
    }
  }
}

inline int32_t* quads_of(const Columns& columns, int vector) {
  return columns.quads + std::ptrdiff_t{vector} * (columns.depth / 4) * LANES;
}

inline int32_t* offsets_of(const Columns& columns, int vector) {
  return columns.offsets + std::ptrdiff_t{vector} * (columns.depth / RUN) * LANES;
}

// The numbers that are summed before a sum is widened.
inline int span_of(int depth) { return SUMS_IN_16_BITS ? RUN : depth; }

inline void pack(View from, Columns to, uint8_t* scratch) {
  const int depth = to.depth, span = span_of(depth);
  for (int vector = 0; vector < vectors_in(from.rows); vector++) {
    int32_t* quads = quads_of(to, vector);
    const Floats scales = scales_of(from, vector * LANES, depth, OF_COLUMNS);
    store(to.scales + vector * LANES, scales);
    for (int lane = 0; lane < LANES; lane++) {
      int column = vector * LANES + lane;
      if (column < from.rows) {
        quantize_row(row(from, column), depth, 1 / scales[lane], OF_COLUMNS.zero, scratch);
      } else {
        std::memset(scratch, 0, depth);
      }
      for (int i = 0; i < depth / 4; i++) quads[i * LANES + lane] = load<int32_t>(scratch + 4 * i);
    }
    int32_t* offsets = offsets_of(to, vector);
    for (int begin = 0; begin < depth; begin += span, offsets += LANES) {
      Sums sums{};
      for (int i = begin / 4; i < (begin + span) / 4; i++) {
        sums = add_products(sums, (Ints)(Words{} + 0x80808080U), load<Ints>(quads + i * LANES));
      }
      store(offsets, -sums);
    }
  }
}

struct Product {
  Rows left;
  Columns right;
  const float* bias;
  View to;
};

// One step of the inner loop: four numbers of M rows, times four of N vectors of columns.
template <int M, int N>
inline void add_quad(Sums (&sums)[M][N], const uint8_t* (&rows)[M], const int32_t* (&columns)[N],
                     std::size_t i) {
  Ints weights[N];
  UNROLLED for (int n = 0; n < N; n++) weights[n] = load<Ints>(columns[n] + i * (LANES / 4));
  UNROLLED for (int m = 0; m < M; m++) {
    Ints quad = all(load<int32_t>(rows[m] + i));
    UNROLLED for (int n = 0; n < N; n++) sums[m][n] = add_products(sums[m][n], quad, weights[n]);
  }
}

template <int M, int N>
__attribute__((noinline)) void tile(const Product& product, int first_row, int first_vector) {
  const Rows& left = product.left;
  const Columns& right = product.right;
  const std::size_t depth = left.depth, span = span_of(left.depth);
  auto stored = [&](int m) -> std::size_t {
    return left.chosen ? left.chosen[first_row + m] : first_row + m;
  };
  const uint8_t* rows[M];
  UNROLLED for (int m = 0; m < M; m++) rows[m] = left.bytes + stored(m) * depth;
  const int32_t* columns[N];
  UNROLLED for (int n = 0; n < N; n++) columns[n] = quads_of(right, first_vector + n);
  const int32_t* offsets = offsets_of(right, first_vector);

  Ints totals[M * N];
  UNROLLED for (Ints& total : totals) total = Ints{};
  for (std::size_t begin = 0; begin < depth; begin += span, offsets += LANES) {
    Sums sums[M][N];
    UNROLLED for (int i = 0; i < M * N; i++) {
      sums[i / N][i % N] = load<Sums>(offsets + i % N * (depth / RUN) * LANES);
    }
    for (std::size_t i = begin; i < begin + span; i += 4) add_quad(sums, rows, columns, i);
    UNROLLED for (int i = 0; i < M * N; i++) totals[i] += widened(sums[i / N][i % N]);
  }

  float* const corner = row(product.to, first_row) + first_vector * LANES;
  const std::ptrdiff_t stride = product.to.stride;
  Floats scales[N], biases[N];
  UNROLLED for (int n = 0; n < N; n++) {
    scales[n] = load(right.scales + (first_vector + n) * LANES);
    biases[n] = load(product.bias + (first_vector + n) * LANES);
  }
  float row_scales[M];
  UNROLLED for (int m = 0; m < M; m++) row_scales[m] = left.scales[stored(m)];
  UNROLLED for (int m = 0; m < M; m++) {
    UNROLLED for (int n = 0; n < N; n++) {
      Floats sum = __builtin_convertvector(totals[m * N + n], Floats);
      store(corner + m * stride + n * LANES, sum * (scales[n] * row_scales[m]) + biases[n]);
    }
  }
}

constexpr int DEEP = 384;  // a model with shallower products stays in the cache

inline void prefetch(const void* from, std::size_t begin, std::size_t end) {
  for (std::size_t byte = begin; byte < end; byte += 64) {
    __builtin_prefetch((const char*)from + byte, 0, 2);
    asm volatile("");  // or GCC sees no effect, and drops the call
  }
}

// A large model's weights come from memory, which would idle while the tiles run. So each tile
// asks for some that later ones need: words further down, or its share of the next columns.
inline void prefetch_weights(const Product& product, Range rows, Range tile_rows, Range vectors) {
  const Rows& left = product.left;
  if (!left.chosen) {
    const std::size_t bytes = std::size_t{LANES} * (vectors.end - vectors.begin) * left.depth;
    const std::size_t share = bytes / (rows.end - rows.begin) + 1;
    prefetch(quads_of(product.right, vectors.end), (tile_rows.begin - rows.begin) * share,
             (tile_rows.end - rows.begin) * share);
  } else if (vectors.begin == 0) {
    for (int i = tile_rows.begin + 2 * ROWS; i < smaller(tile_rows.end + 2 * ROWS, rows.end); i++) {
      prefetch(left.bytes + std::ptrdiff_t{left.chosen[i]} * left.depth, 0, left.depth);
    }
  }
}

inline void multiply(Rows left, Range rows, Columns right, Range columns, const float* bias,
                     View to) {
  const Product product{left, right, bias, to};
  in_tiles<VECTORS>(columns.begin / LANES, vectors_in(columns.end), [&](auto width, int vector) {
    in_tiles<ROWS>(rows.begin, rows.end, [&](auto height, int first) {
      constexpr int M = decltype(height)::value, N = decltype(width)::value;
      if (left.depth >= DEEP)
        prefetch_weights(product, rows, {first, first + M}, {vector, vector + N});
      tile<M, N>(product, first, vector);
    });
  });
}

inline double peak(int rounds) {
  alignas(64) int32_t numbers[(ROWS + VECTORS) * RUN * LANES / 4] = {};
  asm volatile("" : : "r"(numbers) : "memory");  // or the compiler would know every product
  const uint8_t* rows[ROWS];
  const int32_t* columns[VECTORS];
  for (int m = 0; m < ROWS; m++) rows[m] = (const uint8_t*)numbers + m * RUN;
  for (int n = 0; n < VECTORS; n++) columns[n] = numbers + (ROWS + n) * RUN * LANES / 4;
  Sums sums[ROWS][VECTORS] = {};
  for (int round = 0; round < rounds; round++) {
    asm volatile("" : : : "memory");
    UNROLLED for (int i = 0; i < RUN; i += 4) add_quad(sums, rows, columns, i);
  }
  Sums total{};
  UNROLLED for (int i = 0; i < ROWS * VECTORS; i++) total += sums[i / VECTORS][i % VECTORS];
  asm volatile("" : : "m"(total));  // or it would drop the products, whose sum nobody reads
  return 1.0 * rounds * ROWS * VECTORS * LANES * RUN;
}

}  // namespace

// What the network asks of the processor. The caller owns all memory, and has checked all sizes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace renewnat {

constexpr int RUN = 64;  // a row is padded with zeros to whole runs of so many numbers
constexpr int MOST_LANES = 16;

struct Range {
  int begin, end;
};

// Rows of floats. After its padding, each has room for one more vector.
struct View {
  float* data;
  int rows, width;
  std::ptrdiff_t stride;
};

// The left side of a product: 8 bits a number, stored with 128 added, and a scale for each row.
struct Rows {
  uint8_t* bytes;
  float* scales;
  int depth;          // the padded width
  const int* chosen;  // if set, row i is the stored row chosen[i]
};

// The right side: 7 bits a number, a column in each lane, and a scale for each column.
struct Columns {
  int32_t* quads;    // [vector][depth / 4][lane]: four numbers of a column
  int32_t* offsets;  // [vector][depth / RUN][lane]: what takes the rows' 128 out of a sum
  float* scales;
  int depth;
};

// The best words so far of up to RUN positions, and the softmax's denominator.
struct Ranking {
  float* logits;   // [rank][RUN]
  int32_t* words;  // [rank][RUN]
  float* totals;   // the sum of exp(logit - best logit)
  int ranks;
};

struct Kernels {
  void (*quantize)(View from, Rows to);
  // The rows of `from` become columns. The scratch holds one of them.
  void (*pack)(View from, Columns to, uint8_t* scratch);
  // Columns begin at a multiple of MOST_LANES. The result is written in whole vectors.
  void (*multiply)(Rows left, Range rows, Columns right, Range columns, const float* bias, View to);
  // The scratch holds MOST_LANES floats for each key, and for each of width + MOST_LANES more.
  void (*attend)(View queries, View keys, View values, int heads, float factor, View to,
                 float* scratch);
  // A row of logits for each word, with a position in each lane.
  void (*rank)(View logits, const int* words, Ranking ranking);
  void (*normalize)(View from, const float* gain, const float* bias, View to);
  void (*gelu)(View states);
  void (*add)(View from, float factor, View to);
  float (*dot)(const float* left, const float* right, int width);
  // The multiply-adds of `rounds` passes of a product's inner loop, with nothing around it.
  double (*peak)(int rounds);
};

extern const Kernels plain_kernels, avx2_kernels, vnni_kernels;

}  // namespace renewnat

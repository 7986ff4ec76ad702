// Attention, and the choice of words. A position lies in each lane, so no softmax sums across
// lanes.
#pragma once

#include "vectors.h"

namespace {

// sums[m][n] is the sum over i of numbers[m * across + i * along], times vector n of row i.
template <int M, int N>
inline void mix(const float* numbers, std::ptrdiff_t across, std::ptrdiff_t along,
                const float* vectors, std::ptrdiff_t stride, int count, Floats (&sums)[M][N]) {
  UNROLLED for (int i = 0; i < M * N; i++) sums[i / N][i % N] = Floats{};
  for (int i = 0; i < count; i++, numbers += along, vectors += stride) {
    UNROLLED for (int m = 0; m < M; m++) {
      UNROLLED for (int n = 0; n < N; n++) {
        sums[m][n] += numbers[m * across] * load(vectors + n * LANES);
      }
    }
  }
}

// Up to LANES queries in one head, which spans `width` columns from `column`.
struct Head {
  int first, count, column, width;
};

// A vector for each column. Spare lanes repeat the last query.
inline void turn_queries(const View& queries, const Head& head, float factor, float* turned) {
  for (int i = 0; i < head.width; i += LANES) {
    Floats square[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
      const float* query = row(queries, head.first + smaller(lane, head.count - 1));
      square[lane] = load(query + head.column + i) * factor;
    }
    transpose(square);
    UNROLLED for (int j = 0; j < LANES; j++) store(turned + (i + j) * LANES, square[j]);
  }
}

// Leaves exp(score - best score) for each key, and returns their sum.
inline Floats weigh_keys(const View& keys, const Head& head, const float* turned, float* weights) {
  Floats best = all(-__builtin_inff());
  in_tiles<10>(0, keys.rows, [&](auto size, int first) {
    constexpr int M = decltype(size)::value;
    Floats scores[M][1];
    mix(row(keys, first) + head.column, keys.stride, 1, turned, LANES, head.width, scores);
    UNROLLED for (int m = 0; m < M; m++) {
      best = larger(best, scores[m][0]);
      store(weights + (first + m) * LANES, scores[m][0]);
    }
  });
  Floats total{};
  for (int key = 0; key < keys.rows; key++) {
    Floats weight = exponential(load(weights + key * LANES) - best);
    store(weights + key * LANES, weight);
    total += weight;
  }
  return total;
}

// What a last vector has beyond the head becomes zeros: padding, or the next head's place.
inline void mix_values(const View& values, const Head& head, const float* weights, Floats shares,
                       const View& to) {
  in_tiles<2>(0, vectors_in(head.width), [&](auto width, int vector) {
    in_tiles<4>(0, head.count, [&](auto height, int lane) {
      constexpr int M = decltype(height)::value, N = decltype(width)::value;
      const int column = head.column + vector * LANES;
      Floats sums[M][N];
      mix(weights + lane, 1, LANES, values.data + column, values.stride, values.rows, sums);
      UNROLLED for (int n = 0; n < N; n++) {
        Ints inside = lane_numbers() < all(head.width - (vector + n) * LANES);
        UNROLLED for (int m = 0; m < M; m++) {
          Floats mixed = sums[m][n] * shares[lane + m];
          store(row(to, head.first + lane + m) + column + n * LANES, (Ints)mixed & inside);
        }
      }
    });
  });
}

inline void attend(View queries, View keys, View values, int heads, float factor, View to,
                   float* scratch) {
  const int width = queries.width / heads;
  float *weights = scratch, *turned = scratch + keys.rows * LANES;
  for (int column = 0; column < queries.width; column += width) {
    for (int first = 0; first < queries.rows; first += LANES) {
      const Head head{first, smaller(LANES, queries.rows - first), column, width};
      turn_queries(queries, head, factor, turned);
      Floats total = weigh_keys(keys, head, turned, weights);
      mix_values(values, head, weights, 1.0F / total, to);
    }
  }
}

// In each lane where it is good enough, the word pushes the worse ones down.
inline void insert(const Ranking& ranking, int position, Floats logit, Ints word) {
  for (int place = position; place < ranking.ranks * RUN; place += RUN) {
    Floats held_logit = load(ranking.logits + place);
    Ints held_word = load<Ints>(ranking.words + place);
    Ints better = logit > held_logit;
    store(ranking.logits + place, better ? logit : held_logit);
    store(ranking.words + place, better ? word : held_word);
    logit = better ? held_logit : logit;
    word = better ? held_word : word;
  }
}

inline void rank(View logits, const int* words, Ranking ranking) {
  for (int position = 0; position < logits.width; position += LANES) {
    const float* last_place = ranking.logits + (ranking.ranks - 1) * RUN + position;
    const Floats best_before = load(ranking.logits + position);
    for (int i = 0; i < logits.rows; i++) {
      Floats logit = load(row(logits, i) + position);
      if (any(logit > load(last_place))) insert(ranking, position, logit, all(words[i]));
    }
    const Floats best = load(ranking.logits + position);
    Floats total = load(ranking.totals + position) * exponential(best_before - best);
    for (int i = 0; i < logits.rows; i++) {
      total += exponential(load(row(logits, i) + position) - best);
    }
    store(ranking.totals + position, total);
  }
}

}  // namespace

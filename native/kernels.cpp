// The kernels for one kind of processor. build.py names their table.
#include "products.h"
#include "softmax.h"

namespace {

void normalize(View from, const float* gain, const float* bias, View to) {
  const float share = 1.0F / (float)from.width;
  for (int first = 0; first < from.rows; first += LANES) {
    const int count = smaller(LANES, from.rows - first);
    Floats sums[LANES], squares[LANES];
    for (int lane = 0; lane < LANES; lane++) {
      Floats sum{}, square{};
      for (int i = 0; lane < count && i < from.width; i += LANES) {
        Floats states = load(row(from, first + lane) + i);
        sum += states;
        square += states * states;
      }
      sums[lane] = sum;
      squares[lane] = square;
    }
    const Floats means = each_joined(sums, plus) * share;
    const Floats variances = larger(each_joined(squares, plus) * share - means * means, Floats{});
    const Floats factors = 1.0F / square_root(variances + 1e-5F);
    for (int lane = 0; lane < count; lane++) {
      const float *states = row(from, first + lane), mean = means[lane], factor = factors[lane];
      float* normalized = row(to, first + lane);
      for (int i = 0; i < from.width; i += LANES) {
        store(normalized + i, (load(states + i) - mean) * factor * load(gain + i) + load(bias + i));
      }
    }
  }
}

// Hendrycks and Gimpel's (2016) form with tanh, as a sigmoid. It is within 0.0005 of the exact one.
void gelu(View states) {
  for (int r = 0; r < states.rows; r++) {
    for (int i = 0; i < states.width; i += LANES) {
      Floats x = load(row(states, r) + i), bounded = larger(x, all(-8.0F));
      Floats odds = exponential(bounded * (-1.595769122F - 0.071354816F * bounded * bounded));
      store(row(states, r) + i, x / (1.0F + odds));
    }
  }
}

void add(View from, float factor, View to) {
  for (int r = 0; r < from.rows; r++) {
    for (int i = 0; i < from.width; i += LANES) {
      store(row(to, r) + i, load(row(to, r) + i) + factor * load(row(from, r) + i));
    }
  }
}

float dot(const float* left, const float* right, int width) {
  Floats sums{};
  for (int i = 0; i < width; i += LANES) sums += load(left + i) * load(right + i);
  return summed(sums)[0];
}

}  // namespace

const renewnat::Kernels renewnat::KERNEL_TABLE{quantize,  pack, multiply, attend, rank,
                                               normalize, gelu, add,      dot,    peak};

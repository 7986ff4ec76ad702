// The copy functions f of Eq. 4, as in renewnat/model/copy.py, for one sentence.
#pragma once

#include <cmath>

#include "layers.h"

namespace renewnat {

class Copy {
 public:
  // The position tables are scaled already.
  Copy(Weights& weights, const Matrix& source_positions, const Matrix& target_positions)
      : kernels_(weights.kernels), architecture_(weights.architecture) {
    if (architecture_.copy_function != "attention" || architecture_.draft_layers == 0) return;
    const int width = architecture_.width;
    const ExactLinear query(kernels_, weights.matrix("copy.query.weight", width, width),
                            Matrix::zeros(1, width));
    queries_ = query(target_positions);
    const Form& form = architecture_.form;
    const int longest = architecture_.max_length + form.ends;
    if (form.has_source_key_positions()) {
      const int first = form.has_length_token() ? 1 : 0;
      key_positions_ = source_positions.copy({first, first + longest});
    } else {
      key_positions_ = target_positions.copy({0, longest});
    }
  }

  // From emb(X) to the rows `target` of `inputs`, which are zeros.
  void operator()(const Matrix& words, Matrix& inputs, Range target) const {
    if (architecture_.copy_function == "attention") return attention(words, inputs.view(target));
    const int last_source = words.rows() - 1, length = target.end - target.begin;
    for (int t = 0; t < length; t++) {
      // t (S-1)/(T-1), and T = 1 takes position 0.
      float aligned =
          static_cast<float>(t * last_source) / static_cast<float>(std::max(length - 1, 1));
      const int row = target.begin + t;
      if (architecture_.copy_function == "uniform") {
        inputs.set(row, words.row(static_cast<int>(std::nearbyint(aligned))));  // half to even
      } else {
        soft(words, aligned, inputs.view({row, row + 1}));
      }
    }
  }

 private:
  static constexpr double NEGLIGIBLE = 9;  // a weight under exp(-9) of the largest

  void soft(const Matrix& words, float aligned, View input) const {
    const double temperature = architecture_.copy_temperature;
    const double nearest = std::abs(aligned - std::nearbyint(aligned));
    const double reach = nearest + NEGLIGIBLE * temperature;
    const int first = static_cast<int>(std::max(0.0, std::ceil(aligned - reach)));
    const int last = static_cast<int>(std::min(words.rows() - 1.0, std::floor(aligned + reach)));
    std::vector<float> weights;
    weights.reserve(words.rows());
    float total = 0;
    for (int s = first; s <= last; s++) {
      double score = (nearest - std::abs(static_cast<double>(aligned) - s)) / temperature;
      weights.push_back(std::exp(static_cast<float>(score)));
      total += weights.back();
    }
    for (int s = first; s <= last; s++) {
      kernels_.add(words.view({s, s + 1}), weights[s - first] / total, input);
    }
  }

  void attention(const Matrix& words, View inputs) const {
    Matrix keys = words.copy();
    kernels_.add(key_positions_.view({0, keys.rows()}), 1, keys.view());
    const View queries = queries_.view({0, inputs.rows});
    if (architecture_.form.has_plain_copy) {
      attend(kernels_, queries, keys.view(), words.view(), 1, 1, inputs);
    } else {
      float factor = 1 / std::sqrt(static_cast<float>(keys.width()));
      attend(kernels_, queries, keys.view(), keys.view(), 1, factor, inputs);
    }
  }

  const Kernels& kernels_;
  const Architecture architecture_;
  Matrix queries_, key_positions_;
};

}  // namespace renewnat

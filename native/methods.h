// The networks of renewnat/model/.
#pragma once

#include <memory>

#include "network.h"

namespace renewnat {

// Every draft layer predicts, and the next one reads that prediction.
class Dslp : public RenewNAT {
 public:
  explicit Dslp(Weights& weights) : RenewNAT(weights) {
    for (int depth = 0; depth + 1 < architecture.draft_layers; depth++) {
      const std::string name = "joins." + std::to_string(depth);
      const Matrix weight = weights.matrix(name + ".weight", width(), 2 * width());
      Matrix diagonal(1, width()), of_states(width(), width()), of_words(width(), width());
      for (int i = 0; i < width(); i++) {
        of_states.set(i, weight.row(i));
        of_words.set(i, weight.row(i) + width());
        diagonal.row(0)[i] = std::exchange(of_states.row(i)[i], 0.0F);
      }
      joins_.push_back({std::move(diagonal),
                        Linear(kernels, of_states, weights.bias_of(name, width())),
                        Linear(kernels, of_words, Matrix::zeros(1, width()))});
    }
  }

 private:
  // A join may start as the identity. Under one scale, its diagonal would leave few bits for the
  // rest.
  struct Join {
    Matrix diagonal;
    Linear of_states, of_words;
  };

  void between_layers(int depth, Matrix& states) const override {
    const Join& join = joins_[depth];
    Matrix joined = join.of_states(states);
    kernels.add(join.of_words(embed_prediction(states)).view(), 1, joined.view());
    const float* diagonal = join.diagonal.row(0);
    for (int t = 0; t < states.rows(); t++) {
      for (int i = 0; i < width(); i++) joined.row(t)[i] += diagonal[i] * states.row(t)[i];
    }
    states = std::move(joined);
  }

  std::vector<Join> joins_;
};

class Ctc : public RenewNAT {
 public:
  explicit Ctc(Weights& weights) : RenewNAT(weights, false), blank_(weights, "blank", width(), 1) {}

  // Each position's logit of the blank.
  std::optional<Matrix> draft_outputs(const Matrix& states) const override {
    return blank_(states);
  }

 private:
  ExactLinear blank_;
};

class Dat : public RenewNAT {
 public:
  static constexpr float IMPOSSIBLE = -1e4F;  // renewnat/model/losses.py

  explicit Dat(Weights& weights)
      : RenewNAT(weights, false),
        link_(kernels, weights.matrix("link.weight", 2 * width(), width()),
              Matrix::zeros(1, 2 * width())) {}

  // log E: from each vertex to each later one.
  std::optional<Matrix> draft_outputs(const Matrix& states) const override {
    const int size = states.rows();
    const Matrix linked = link_(states);
    Matrix queries(size, width()), keys(size, width()), links(size, size);
    for (int u = 0; u < size; u++) {
      queries.set(u, linked.row(u));
      keys.set(u, linked.row(u) + width());
    }
    queries.scale(1 / std::sqrt(static_cast<float>(width())));
    for (int u = 0; u < size; u++) {
      float* scores = links.row(u);
      std::fill_n(scores, u + 1, IMPOSSIBLE);
      for (int v = u + 1; v < size; v++) {
        scores[v] = kernels.dot(queries.row(u), keys.row(v), width());
      }
      log_softmax(scores + u + 1, scores + size);
    }
    return links;
  }

 private:
  static void log_softmax(float* begin, float* end) {
    if (begin == end) return;
    const float best = *std::max_element(begin, end);
    float total = 0;
    for (const float* score = begin; score != end; score++) total += std::exp(*score - best);
    const float normalizer = best + std::log(total);
    for (float* score = begin; score != end; score++) *score -= normalizer;
  }

  Linear link_;
};

inline std::unique_ptr<RenewNAT> build(Weights& weights) {
  const Architecture& sizes = weights.architecture;
  const int MOST = 1 << 21;  // so that no product of sizes, and no trigram's number, overflows
  for (int size : {sizes.vocabulary_size - FIRST_WORD, sizes.vocabulary_size, sizes.width,
                   sizes.feed_forward, sizes.heads, sizes.form.length_classes}) {
    require(size > 0 && size < MOST, "The architecture has a size that is out of range.");
  }
  require(sizes.width % sizes.heads == 0 && sizes.copy_temperature > 0 && sizes.max_length > 0 &&
              sizes.max_length <= sizes.max_draft_length && sizes.max_draft_length < 1 << 15,
          "The architecture has a size that is out of range.");

  const Form& form = sizes.form;
  require(0 <= form.ends && sizes.max_length + form.ends <= sizes.max_draft_length &&
              sizes.max_length + std::max(form.ends, 1) <= form.source_positions &&
              0 <= form.first_predicted && form.first_predicted <= FIRST_WORD,
          "The form does not fit the architecture.");

  std::unique_ptr<RenewNAT> network;
  if (sizes.kind == "RenewNAT") network = std::make_unique<RenewNAT>(weights);
  if (sizes.kind == "Dslp") network = std::make_unique<Dslp>(weights);
  if (sizes.kind == "Ctc") network = std::make_unique<Ctc>(weights);
  if (sizes.kind == "Dat") network = std::make_unique<Dat>(weights);
  require(network != nullptr, "The native engine has no such network.");
  weights.check_all_taken();
  return network;
}

}  // namespace renewnat

// renewnat/model/layers.py, for sentences that lie one after the other.
#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "threads.h"
#include "weights.h"

namespace renewnat {

// In int8.
class Linear {
 public:
  Linear(const Kernels& kernels, const Matrix& weight, Matrix bias)
      : kernels_(kernels), weight_(kernels, weight.view()), bias_(std::move(bias)) {}
  Linear(Weights& weights, const std::string& name, int inputs, int outputs)
      : Linear(weights.kernels, weights.matrix(name + ".weight", outputs, inputs),
               weights.vector(name + ".bias", outputs)) {}

  Matrix operator()(const Matrix& states) const { return (*this)(QuantizedRows(kernels_, states)); }

  Matrix operator()(const QuantizedRows& states) const {
    Matrix result(states.count(), weight_.count());
    Team::share(result.depth() / RUN, [&](int part) {
      Range columns{part * RUN, std::min(part * RUN + RUN, result.width())};
      kernels_.multiply(states.rows(), {0, result.rows()}, weight_.columns(), columns, bias_.row(0),
                        result.view());
    });
    return result;
  }

 private:
  const Kernels& kernels_;
  PackedColumns weight_;
  Matrix bias_;
};

// In fp32, for the small layers whose every output is a decision.
class ExactLinear {
 public:
  ExactLinear(const Kernels& kernels, Matrix weight, Matrix bias)
      : kernels_(kernels), weight_(std::move(weight)), bias_(std::move(bias)) {}
  ExactLinear(Weights& weights, const std::string& name, int inputs, int outputs)
      : ExactLinear(weights.kernels, weights.matrix(name + ".weight", outputs, inputs),
                    weights.vector(name + ".bias", outputs)) {}

  Matrix operator()(const Matrix& states) const {
    Matrix result(states.rows(), weight_.rows());
    for (int i = 0; i < result.rows(); i++) {
      for (int j = 0; j < result.width(); j++) {
        float product = kernels_.dot(states.row(i), weight_.row(j), states.width());
        result.row(i)[j] = product + bias_.row(0)[j];
      }
    }
    return result;
  }

 private:
  const Kernels& kernels_;
  Matrix weight_, bias_;
};

class LayerNorm {
 public:
  LayerNorm(Weights& weights, const std::string& name)
      : kernels_(weights.kernels),
        gain_(weights.vector(name + ".weight", weights.architecture.width)),
        bias_(weights.vector(name + ".bias", weights.architecture.width)) {}

  Matrix operator()(const Matrix& states) const {
    Matrix result(states.rows(), states.width());
    kernels_.normalize(states.view(), gain_.row(0), bias_.row(0), result.view());
    return result;
  }

 private:
  const Kernels& kernels_;
  Matrix gain_, bias_;
};

// softmax(factor Q K^T) V, in each head.
inline void attend(const Kernels& kernels, View queries, View keys, View values, int heads,
                   float factor, View result) {
  Buffer<float> scratch(keys.rows + queries.width + MOST_LANES, MOST_LANES);
  kernels.attend(queries, keys, values, heads, factor, result, scratch.data());
}

class Attention {
 public:
  Attention(Weights& weights, const std::string& name)
      : kernels_(weights.kernels),
        width_(weights.architecture.width),
        heads_(weights.architecture.heads),
        query_(weights, name + ".query", width_, width_),
        key_value_(weights, name + ".key_value", width_, 2 * width_),
        output_(weights, name + ".output", width_, width_) {}

  Matrix operator()(const Matrix& states, const Places& sentences) const {
    QuantizedRows rows(kernels_, states);
    return (*this)(rows, sentences, rows, sentences);
  }

  // NPD's candidates for one source attend as one long sentence, and share its keys and values.
  Matrix operator()(const QuantizedRows& states, const Places& sentences,
                    const QuantizedRows& context, const Places& contexts) const {
    const Matrix queries = query_(states), keys_values = key_value_(context);
    Matrix attended(queries.rows(), width_);
    const int candidates = sentences.count() / contexts.count(), head_width = width_ / heads_;
    for (int i = 0; i < contexts.count(); i++) {
      Range rows{sentences.start(i * candidates), sentences.start((i + 1) * candidates)};
      View keys = keys_values.view(contexts[i], {0, width_});
      View values = keys_values.view(contexts[i], {width_, 2 * width_});
      attend(kernels_, queries.view(rows), keys, values, heads_,
             1 / std::sqrt(static_cast<float>(head_width)), attended.view(rows));
    }
    return output_(attended);
  }

 private:
  const Kernels& kernels_;
  int width_, heads_;
  Linear query_, key_value_, output_;
};

class FeedForward {
 public:
  FeedForward(Weights& weights, const std::string& name)
      : kernels_(weights.kernels),
        widen_(weights, name + ".0", weights.architecture.width, weights.architecture.feed_forward),
        narrow_(weights, name + ".2", weights.architecture.feed_forward,
                weights.architecture.width) {}

  Matrix operator()(const Matrix& states) const {
    Matrix wide = widen_(states);
    kernels_.gelu(wide.view());
    return narrow_(wide);
  }

 private:
  const Kernels& kernels_;
  Linear widen_, narrow_;
};

class Residual {
 public:
  Residual(Weights& weights, const std::string& name)
      : kernels_(weights.kernels),
        pre_norm_(weights.architecture.pre_norm),
        norm_(weights, name + ".norm") {}

  template <class Sublayer>
  void operator()(Matrix& states, const Sublayer& sublayer) const {
    if (pre_norm_) {
      kernels_.add(sublayer(norm_(states)).view(), 1, states.view());
    } else {
      kernels_.add(sublayer(states).view(), 1, states.view());
      states = norm_(states);
    }
  }

 private:
  const Kernels& kernels_;
  bool pre_norm_;
  LayerNorm norm_;
};

class EncoderLayer {
 public:
  EncoderLayer(Weights& weights, const std::string& name)
      : self_attention_(weights, name + ".self_attention"),
        feed_forward_(weights, name + ".feed_forward"),
        around_self_attention_(weights, name + ".around_self_attention"),
        around_feed_forward_(weights, name + ".around_feed_forward") {}

  void operator()(Matrix& states, const Places& sentences) const {
    around_self_attention_(states, [&](const Matrix& x) { return self_attention_(x, sentences); });
    around_feed_forward_(states, feed_forward_);
  }

 private:
  Attention self_attention_;
  FeedForward feed_forward_;
  Residual around_self_attention_, around_feed_forward_;
};

class DecoderLayer {
 public:
  DecoderLayer(Weights& weights, const std::string& name)
      : kernels_(weights.kernels),
        self_attention_(weights, name + ".self_attention"),
        source_attention_(weights, name + ".source_attention"),
        feed_forward_(weights, name + ".feed_forward"),
        around_self_attention_(weights, name + ".around_self_attention"),
        around_source_attention_(weights, name + ".around_source_attention"),
        around_feed_forward_(weights, name + ".around_feed_forward") {}

  void operator()(Matrix& states, const Places& targets, const QuantizedRows& memory,
                  const Places& sources) const {
    around_self_attention_(states, [&](const Matrix& x) { return self_attention_(x, targets); });
    around_source_attention_(states, [&](const Matrix& x) {
      return source_attention_(QuantizedRows(kernels_, x), targets, memory, sources);
    });
    around_feed_forward_(states, feed_forward_);
  }

 private:
  const Kernels& kernels_;
  Attention self_attention_, source_attention_;
  FeedForward feed_forward_;
  Residual around_self_attention_, around_source_attention_, around_feed_forward_;
};

// A post-norm stack already ends in a LayerNorm.
class LastNorm {
 public:
  LastNorm(Weights& weights, const std::string& name) {
    if (weights.architecture.pre_norm) norm_.emplace(weights, name);
  }

  Matrix operator()(const Matrix& states) const { return norm_ ? (*norm_)(states) : states.copy(); }

 private:
  std::optional<LayerNorm> norm_;
};

template <class Layer>
std::vector<Layer> stack(Weights& weights, const std::string& name, int count) {
  std::vector<Layer> layers;
  while (static_cast<int>(layers.size()) < count) {  // a wrong count ends at a missing weight
    layers.emplace_back(weights, name + "." + std::to_string(layers.size()));
  }
  return layers;
}

}  // namespace renewnat

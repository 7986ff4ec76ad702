// renewnat/model/renewnat.py: one encoder, and one decoder whose first N-K layers draft and whose
// last K renew. A batch of targets may have m for each source, one after the other.
#pragma once

#include <optional>
#include <vector>

#include "copy.h"
#include "layers.h"
#include "projection.h"

namespace renewnat {

inline Places places_of(const std::vector<Sentence>& sentences) {
  Places places;
  for (const Sentence& sentence : sentences) places.add(static_cast<int>(sentence.size()));
  return places;
}

struct Encoded {
  std::vector<Sentence> source;  // X
  Matrix memory;                 // E_X
  Matrix length_logits;          // a row for each source
};

class RenewNAT {
 public:
  // With `predicts_length` off, the architecture has the drafts' lengths.
  explicit RenewNAT(Weights& weights, bool predicts_length = true)
      : architecture(weights.architecture),
        kernels(weights.kernels),
        embedding_(weights.matrix("embedding.weight", architecture.vocabulary_size, width())),
        source_positions_(positions(weights, "source_positions", form().source_positions)),
        target_positions_(positions(weights, "target_positions", architecture.max_draft_length)),
        encoder_(stack<EncoderLayer>(weights, "encoder", architecture.encoder_layers)),
        encoder_norm_(weights, "encoder_norm"),
        copy_(weights, source_positions_, target_positions_),
        draft_layers_(stack<DecoderLayer>(weights, "draft_layers", architecture.draft_layers)),
        renew_layers_(stack<DecoderLayer>(weights, "renew_layers", architecture.renew_layers)),
        decoder_norm_(weights, "decoder_norm"),
        predict(kernels, embedding_, form().first_predicted) {
    if (predicts_length) {
      length_.emplace(kernels, weights.matrix("length.weight", form().length_classes, width()),
                      weights.bias_of("length", form().length_classes));
    }
  }
  virtual ~RenewNAT() = default;

  int width() const { return architecture.width; }
  const Form& form() const { return architecture.form; }

  Encoded encode(std::vector<Sentence> source) const {
    Encoded encoded{std::move(source), {}, {}};
    const Matrix summaries =
        form().has_length_token() ? encode_with_length_token(encoded) : encode_with_mean(encoded);
    if (length_) encoded.length_logits = (*length_)(summaries);
    return encoded;
  }

  int draft_length(const Encoded& encoded, int index) const {
    int length = static_cast<int>(encoded.source[index].size());
    if (length_) {
      const float* logits = encoded.length_logits.row(index);
      const float* best = std::max_element(logits, logits + encoded.length_logits.width());
      length = form().length_of_first_class(length) + static_cast<int>(best - logits);
    } else {
      length = architecture.draft_lengths.at(length);
    }
    return std::clamp(length, form().shortest_draft, architecture.max_draft_length);
  }

  // H = f(emb(X)) (Eq. 4), and from it E_Ypot (Eq. 5).
  Matrix draft(const Encoded& encoded, const Places& targets) const {
    require(!draft_layers_.empty(), "This model has no layers that draft.");
    const Places sources = places_of(encoded.source);
    const int candidates = targets.count() / sources.count();
    Matrix states = Matrix::zeros(targets.rows(), width());
    for (int i = 0; i < targets.count(); i++) {
      copy_(embed({encoded.source[i / candidates]}, form().source_scale), states, targets[i]);
      if (form().ends > 0 && targets.length(i) > 0) {
        const Matrix symbols = embed({{BOS, EOS}}, form().target_scale);
        states.set(targets[i].begin, symbols.row(0));
        states.set(targets[i].end - 1, symbols.row(1));
      }
    }
    add_positions(target_positions_, targets, states);

    const QuantizedRows memory(kernels, encoded.memory);
    for (int depth = 0; depth < architecture.draft_layers; depth++) {
      if (depth > 0) next_input(depth - 1, targets, states);
      draft_layers_[depth](states, targets, memory, sources);
    }
    return decoder_norm_(states);
  }

  // For base models to override: what their search reads, of one draft's states.
  virtual std::optional<Matrix> draft_outputs(const Matrix& /*states*/) const { return {}; }

  // E_Y (Eq. 8) from Y', targets with [MASK]s. No state of the draft reaches it.
  Matrix renew(const Encoded& encoded, const std::vector<Sentence>& tokens) const {
    require(!renew_layers_.empty(), "This model has no layers that renew.");
    const Places sources = places_of(encoded.source), targets = places_of(tokens);
    Matrix states = embed(tokens, form().target_scale);
    add_positions(target_positions_, targets, states);
    const QuantizedRows memory(kernels, encoded.memory);
    for (const DecoderLayer& layer : renew_layers_) layer(states, targets, memory, sources);
    return decoder_norm_(states);
  }

  const Architecture architecture;
  const Kernels& kernels;

 protected:
  // For base models to override: the next layer's input.
  virtual void between_layers(int /*depth*/, Matrix& /*states*/) const {}

  // The embedding of each position's likeliest word.
  Matrix embed_prediction(const Matrix& states) const {
    return embed({predict(decoder_norm_(states), predict.all_words()).tokens},
                 form().prediction_scale);
  }

 private:
  // E_X (Eq. 3).
  Matrix encoder_states(const std::vector<Sentence>& tokens) const {
    const Places sentences = places_of(tokens);
    Matrix states = embed(tokens, form().source_scale);
    add_positions(source_positions_, sentences, states);
    for (const EncoderLayer& layer : encoder_) layer(states, sentences);
    return encoder_norm_(states);
  }

  // Both set the memory, and return for each source the state from which its length is predicted.
  Matrix encode_with_length_token(Encoded& encoded) const {
    std::vector<Sentence> tokens = encoded.source;
    for (Sentence& sentence : tokens) sentence.insert(sentence.begin(), LENGTH);
    const Places sentences = places_of(tokens);
    const Matrix states = encoder_states(tokens);
    std::vector<int> firsts, others;
    for (int i = 0; i < sentences.count(); i++) {
      firsts.push_back(sentences[i].begin);
      for (int row = sentences[i].begin + 1; row < sentences[i].end; row++) others.push_back(row);
    }
    encoded.memory = states.rows_at(others);
    return states.rows_at(firsts);
  }

  Matrix encode_with_mean(Encoded& encoded) const {
    encoded.memory = encoder_states(encoded.source);
    const Places sentences = places_of(encoded.source);
    Matrix means = Matrix::zeros(sentences.count(), width());
    for (int i = 0; i < sentences.count(); i++) {
      const float share = 1 / static_cast<float>(sentences.length(i));
      for (int row = sentences[i].begin; row < sentences[i].end; row++) {
        kernels.add(encoded.memory.view({row, row + 1}), share, means.view({i, i + 1}));
      }
    }
    return means;
  }

  // From one draft layer to the next.
  void next_input(int depth, const Places& targets, Matrix& states) const {
    if (!form().adds_positions_first()) between_layers(depth, states);
    if (architecture.positions_every_layer) add_positions(target_positions_, targets, states);
    if (form().adds_positions_first()) between_layers(depth, states);
  }

  Matrix positions(Weights& weights, const std::string& name, int count) const {
    Matrix table = weights.matrix(name + ".weight", count, width());
    table.scale(form().position_scale);
    return table;
  }

  Matrix embed(const std::vector<Sentence>& sentences, float scale) const {
    Sentence tokens;
    for (const Sentence& each : sentences) tokens.insert(tokens.end(), each.begin(), each.end());
    Matrix words = embedding_.rows_at(tokens);
    words.scale(scale);
    return words;
  }

  void add_positions(const Matrix& table, const Places& sentences, Matrix& states) const {
    for (int i = 0; i < sentences.count(); i++) {
      kernels.add(table.view({0, sentences.length(i)}), 1, states.view(sentences[i]));
    }
  }

  Matrix embedding_, source_positions_, target_positions_;
  std::vector<EncoderLayer> encoder_;
  LastNorm encoder_norm_;
  std::optional<ExactLinear> length_;
  Copy copy_;
  std::vector<DecoderLayer> draft_layers_, renew_layers_;
  LastNorm decoder_norm_;

 public:
  const Projection predict;  // after the embedding, which it is made from
};

}  // namespace renewnat

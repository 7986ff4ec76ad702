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
  Matrix length_logits;          // of the offset T - S, from the [LENGTH] token
};

class RenewNAT {
 public:
  // With `predicts_length` off, the architecture has the drafts' lengths.
  explicit RenewNAT(Weights& weights, bool predicts_length = true)
      : architecture(weights.architecture),
        kernels(weights.kernels),
        root_(std::sqrt(static_cast<float>(architecture.width))),
        scale_(architecture.authors_form ? 1 : root_),
        embedding_(weights.matrix("embedding.weight", architecture.vocabulary_size, width())),
        source_positions_(positions(weights, "source_positions", architecture.max_length + 1)),
        target_positions_(positions(weights, "target_positions", architecture.max_draft_length)),
        encoder_(stack<EncoderLayer>(weights, "encoder", architecture.encoder_layers)),
        encoder_norm_(weights, "encoder_norm"),
        copy_(weights, source_positions_, target_positions_),
        draft_layers_(stack<DecoderLayer>(weights, "draft_layers", architecture.draft_layers)),
        renew_layers_(stack<DecoderLayer>(weights, "renew_layers", architecture.renew_layers)),
        decoder_norm_(weights, "decoder_norm"),
        predict(kernels, embedding_) {
    if (predicts_length) {
      length_.emplace(weights, "length", width(), 2 * architecture.max_length_offset + 1);
    }
  }
  virtual ~RenewNAT() = default;

  int width() const { return architecture.width; }

  // E_X (Eq. 3).
  Encoded encode(std::vector<Sentence> source) const {
    std::vector<Sentence> tokens = source;
    for (Sentence& sentence : tokens) sentence.insert(sentence.begin(), LENGTH);
    const Places sentences = places_of(tokens);
    Matrix states = embed(tokens, root_);
    add_positions(source_positions_, sentences, states);
    for (const EncoderLayer& layer : encoder_) layer(states, sentences);
    states = encoder_norm_(states);

    std::vector<int> firsts, others;
    for (int i = 0; i < sentences.count(); i++) {
      firsts.push_back(sentences[i].begin);
      for (int row = sentences[i].begin + 1; row < sentences[i].end; row++) others.push_back(row);
    }
    Matrix length_logits = length_ ? (*length_)(states.rows_at(firsts)) : Matrix();
    return {std::move(source), states.rows_at(others), std::move(length_logits)};
  }

  int draft_length(const Encoded& encoded, int index) const {
    int length = static_cast<int>(encoded.source[index].size());
    if (length_) {
      const float* logits = encoded.length_logits.row(index);
      const float* best = std::max_element(logits, logits + encoded.length_logits.width());
      length += static_cast<int>(best - logits) - architecture.max_length_offset;
    } else {
      length = architecture.draft_lengths.at(length);
    }
    return std::clamp(length, 1, architecture.max_draft_length);
  }

  // H = f(emb(X)) (Eq. 4), and from it E_Ypot (Eq. 5).
  Matrix draft(const Encoded& encoded, const Places& targets) const {
    require(!draft_layers_.empty(), "This model has no layers that draft.");
    const Places sources = places_of(encoded.source);
    const int candidates = targets.count() / sources.count();
    Matrix states = Matrix::zeros(targets.rows(), width());
    for (int i = 0; i < targets.count(); i++) {
      copy_(embed({encoded.source[i / candidates]}, root_), states, targets[i]);
    }
    add_positions(target_positions_, targets, states);

    const QuantizedRows memory(kernels, encoded.memory);
    for (int depth = 0; depth < architecture.draft_layers; depth++) {
      if (depth > 0) between_layers(depth - 1, states);
      if (depth > 0 && architecture.positions_every_layer) {
        add_positions(target_positions_, targets, states);
      }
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
    Matrix states = embed(tokens, scale_);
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
    return embed({predict(decoder_norm_(states), predict.all_words()).tokens}, scale_);
  }

 private:
  Matrix positions(Weights& weights, const std::string& name, int count) const {
    Matrix table = weights.matrix(name + ".weight", count, width());
    table.scale(scale_);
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

  float root_;   // scales the source's words
  float scale_;  // scales positions and target words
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

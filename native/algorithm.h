// renewnat/runtime/algorithm.py for one length a sentence: from source ids to target ids.
#pragma once

#include <functional>
#include <memory>
#include <numeric>

#include "search.h"

namespace renewnat {

struct Decoding {
  std::shared_ptr<Search> search;
  std::shared_ptr<Shortlist> shortlist;  // or none
  float alpha;
  double delta;
  bool renew_all;
  int passes;  // 0 if it does not renew
};

using Positions = std::vector<int>;

inline Positions all_positions(const Hypothesis& hypothesis) {
  Positions positions(hypothesis.tokens.size());
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

inline Positions least_sure(const Hypothesis& hypothesis, std::size_t count) {
  Positions positions = all_positions(hypothesis);
  std::stable_sort(positions.begin(), positions.end(), [&](int one, int other) {
    return hypothesis.confidence[one] < hypothesis.confidence[other];
  });
  positions.resize(std::min(count, positions.size()));
  return positions;
}

// The positions whose token passes the test, and those that are chosen already.
template <class Test>
Positions together(const Hypothesis& hypothesis, Positions chosen, const Test& test) {
  for (int position : all_positions(hypothesis)) {
    if (test(hypothesis.tokens[position])) chosen.push_back(position);
  }
  std::sort(chosen.begin(), chosen.end());
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

// The tokens below the threshold alpha, the floor(delta T) least sure ones, and any predicted mask.
inline Positions unsure(const Hypothesis& draft, const Decoding& decoding) {
  std::size_t below = 0;
  for (float confidence : draft.confidence) below += confidence < decoding.alpha ? 1 : 0;
  double share = decoding.delta * static_cast<double>(draft.tokens.size());
  auto count = std::max(below, static_cast<std::size_t>(share + 1e-9));  // 0.7 * 90 is 62.99...
  return together(draft, least_sure(draft, count), [](int token) { return token == MASK; });
}

// Takes out the tokens that pass the test. Their probabilities still count.
template <class Test>
void drop(Hypothesis& hypothesis, const Test& test) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < hypothesis.tokens.size(); i++) {
    if (test(hypothesis.tokens[i])) {
      hypothesis.unwritten += std::log(hypothesis.confidence[i] + 1e-30F);
    } else {
      hypothesis.tokens[kept] = hypothesis.tokens[i];
      hypothesis.confidence[kept++] = hypothesis.confidence[i];
    }
  }
  hypothesis.tokens.resize(kept);
  hypothesis.confidence.resize(kept);
}

inline bool is_word(int token) { return token >= FIRST_WORD; }
inline bool is_padding(int token) { return token == PAD; }

// One sentence on its way.
struct Translation {
  std::vector<int> words;  // that may be predicted
  Hypothesis hypothesis;
  Positions unsure;  // in its draft
};

inline Positions shifted(Positions positions, int start) {
  for (int& position : positions) position += start;
  return positions;
}

// Masks unsure tokens and predicts them again (Eq. 8-9), after `done` earlier passes. The number of
// masks falls linearly, as in Mask-Predict. A sentence with nothing to renew takes no pass.
inline void renew(const RenewNAT& network, const Encoded& encoded, const Decoding& decoding,
                  int done, std::vector<Translation>& translations) {
  const Places sources = places_of(encoded.source);
  Encoded taking_part;
  std::vector<int> memory_rows;
  std::vector<Sentence> inputs;
  std::vector<std::pair<Translation*, Positions>> wanted;
  for (int i = 0; i < sources.count(); i++) {
    const Hypothesis& before = translations[i].hypothesis;
    Positions masked = translations[i].unsure;
    if (done > 0) {
      masked = least_sure(before, masked.size() * (decoding.passes - done) / decoding.passes);
    }
    Positions positions = decoding.renew_all ? together(before, masked, is_word) : masked;
    if (positions.empty()) continue;
    wanted.emplace_back(&translations[i], std::move(positions));
    inputs.push_back(before.tokens);
    for (int position : masked) inputs.back()[position] = MASK;
    taking_part.source.push_back(encoded.source[i]);
    for (int row = sources[i].begin; row < sources[i].end; row++) memory_rows.push_back(row);
  }
  if (inputs.empty()) return;
  taking_part.memory = encoded.memory.rows_at(memory_rows);

  const Matrix states = network.renew(taking_part, inputs);
  int start = 0;
  for (auto& [translation, positions] : wanted) {
    const Prediction found =
        network.predict(states.rows_at(shifted(positions, start)), translation->words);
    Hypothesis& hypothesis = translation->hypothesis;
    for (std::size_t i = 0; i < positions.size(); i++) {
      hypothesis.tokens[positions[i]] = found.tokens[i];
      hypothesis.confidence[positions[i]] = found.confidence[i];
    }
    start += static_cast<int>(hypothesis.tokens.size());
    drop(hypothesis, is_padding);
  }
}

inline std::vector<int> words_for(const RenewNAT& network, const Shortlist* shortlist,
                                  const Sentence& source) {
  if (!shortlist) return network.predict.all_words();
  require(shortlist->vocabulary_size() == network.architecture.vocabulary_size,
          "The shortlist is another model's.");
  return shortlist->words(source, network.form().first_predicted);
}

inline std::vector<Translation> decode(const RenewNAT& network, std::vector<Sentence> sources,
                                       const Decoding& decoding) {
  const Encoded encoded = network.encode(std::move(sources));
  std::vector<Translation> translations(encoded.source.size());
  Places drafts;
  for (int i = 0; i < static_cast<int>(translations.size()); i++) {
    drafts.add(network.draft_length(encoded, i));
  }

  // The potential translation Y_pot (Eq. 4-6).
  const Matrix states = network.draft(encoded, drafts);
  for (int i = 0; i < drafts.count(); i++) {
    Translation& each = translations[i];
    each.words = words_for(network, decoding.shortlist.get(), encoded.source[i]);
    each.hypothesis =
        decoding.search->draft(network, states.copy(drafts[i]), each.words, encoded.source[i]);
    drop(each.hypothesis, is_padding);
    if (decoding.passes > 0) each.unsure = unsure(each.hypothesis, decoding);
  }
  for (int done = 0; done < decoding.passes; done++) {
    renew(network, encoded, decoding, done, translations);
  }
  for (Translation& each : translations) drop(each.hypothesis, std::not_fn(is_word));
  return translations;
}

}  // namespace renewnat

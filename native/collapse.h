// CTC's searches, as in renewnat/model/ctc/collapse.py and beam.py. Tests hold them equal.
#pragma once

#include <limits>
#include <memory>
#include <tuple>

#include "search.h"
#include "trigrams.h"

namespace renewnat {

constexpr int WORDS = 3;     // of each position, from which the beam search chooses
constexpr int WIDTH = 4;     // of the beam
constexpr float MARGIN = 3;  // a choice or an alignment that is so far behind the best is dropped

struct Choice {
  float log_probability;
  int token;  // or PAD, the blank
};

// One position's, the likeliest first.
class Choices {
 public:
  void add(Choice choice) {
    int place = count_++;
    for (; place > 0 && choices_[place - 1].log_probability < choice.log_probability; place--) {
      choices_[place] = choices_[place - 1];
    }
    choices_[place] = choice;
  }
  void keep_the_close_ones() {
    while (choices_[count_ - 1].log_probability < choices_[0].log_probability - MARGIN) count_--;
  }
  const Choice* begin() const { return choices_; }
  const Choice* end() const { return choices_ + count_; }

 private:
  Choice choices_[WORDS + 1] = {};
  int count_ = 0;
};

// What the language model adds to an alignment's score for each token that it writes.
struct Fluency {
  const Trigrams& trigrams;
  double weight, prior_share, copy_bonus;
  const Sentence& source;

  double follow(History history, int token) const {
    double score = trigrams.follow(history, token) - prior_share * trigrams.prior(token);
    const int pair[] = {history.last, token};
    if (std::find(source.begin(), source.end(), token) != source.end()) {
      score += copy_bonus;
      if (std::search(source.begin(), source.end(), pair, pair + 2) != source.end()) {
        score += copy_bonus;
      }
    }
    return weight * score;
  }
};

// An alignment scores its choices, and the fluency of what it writes.
inline std::vector<Choice> best_alignment(const std::vector<Choices>& positions,
                                          const Fluency& fluency) {
  struct Alignment {
    double score;
    History history;
    Choice last;
    int earlier;  // its place in `kept` without the last choice
    auto order() const { return std::tie(score, history.before, history.last, last.token); }
  };
  std::vector<Alignment> kept{{0, {}, {0, PAD}, -1}}, reached;
  kept.reserve(1 + WIDTH * positions.size());
  int beam = 0;  // where the last position's alignments begin in `kept`
  for (const Choices& choices : positions) {
    reached.clear();
    double floor = -std::numeric_limits<double>::infinity();
    for (int index = beam; index < static_cast<int>(kept.size()); index++) {
      const Alignment& before = kept[index];
      for (const Choice& choice : choices) {
        Alignment after{before.score + choice.log_probability, before.history, choice, index};
        if (after.score < floor) break;
        if (choice.token != PAD && choice.token != before.last.token) {
          after.score += fluency.follow(before.history, choice.token);
          after.history = {before.history.last, choice.token};
        }
        if (after.score < floor) continue;
        auto rival = std::find_if(reached.begin(), reached.end(), [&](const Alignment& other) {
          return other.last.token == choice.token && other.history.last == after.history.last &&
                 other.history.before == after.history.before;
        });
        if (rival == reached.end()) {
          reached.push_back(after);
        } else if (after.score > rival->score) {
          *rival = after;
        }
        floor = std::max(floor, after.score - MARGIN);
      }
    }
    std::sort(reached.begin(), reached.end(), [](const Alignment& one, const Alignment& other) {
      return one.order() > other.order();
    });
    beam = static_cast<int>(kept.size());
    std::copy_n(reached.begin(), std::min<std::size_t>(WIDTH, reached.size()),
                std::back_inserter(kept));
  }

  for (auto each = kept.begin() + beam; each != kept.end(); ++each) {
    each->score += fluency.follow(each->history, EOS);
  }
  const Alignment* best = &*std::max_element(
      kept.begin() + beam, kept.end(),
      [](const Alignment& one, const Alignment& other) { return one.score < other.score; });
  std::vector<Choice> chosen(positions.size());
  for (auto place = chosen.rbegin(); place != chosen.rend(); ++place) {
    *place = best->last;
    best = &kept[best->earlier];
  }
  return chosen;
}

inline float log_sigmoid(float logit) {
  return std::min(logit, 0.0F) - std::log1p(std::exp(-std::abs(logit)));
}

// Choose a word or the blank at each position. Then merge repeats, and drop blanks.
class Collapse : public Search {
 public:
  Collapse(double blank_penalty, double trigram_weight, double prior_share, double copy_bonus,
           std::shared_ptr<Trigrams> trigrams)
      : penalty_(static_cast<float>(std::clamp(blank_penalty, -1e30, 1e30))),
        weight_(trigram_weight),
        prior_share_(prior_share),
        copy_bonus_(copy_bonus),
        trigrams_(trigram_weight > 0 ? std::move(trigrams) : nullptr) {
    require(std::isfinite(penalty_) && std::isfinite(weight_ + prior_share_ + copy_bonus_),
            "The search needs finite numbers.");
    require(weight_ <= 0 || trigrams_ != nullptr, "The search needs trigrams.");
  }

  int words_a_position() const { return trigrams_ ? WORDS : 1; }

  Hypothesis draft(const RenewNAT& network, const Matrix& states, const std::vector<int>& words,
                   const Sentence& source) const override {
    const std::optional<Matrix> logits = network.draft_outputs(states);
    require(logits && logits->width() == 1, "This network has no blank to search with.");
    std::vector<float> blank_logits(states.rows());
    std::vector<int> needed;
    for (int t = 0; t < states.rows(); t++) {
      blank_logits[t] = *logits->row(t);
      if (needs_words(blank_logits[t])) needed.push_back(t);
    }
    return (*this)(network.predict(states.rows_at(needed), words, words_a_position()), blank_logits,
                   source);
  }

  // No word is likelier than 1, so elsewhere the blank must win.
  bool needs_words(float blank_logit) const {
    return blank_logit <= penalty_ + (trigrams_ ? MARGIN : 0);
  }

  // `found` is of the positions that need words.
  Hypothesis operator()(const Prediction& found, const std::vector<float>& blank_logits,
                        const Sentence& source) const {
    std::vector<Choices> positions(blank_logits.size());
    std::size_t next = 0;
    for (std::size_t t = 0; t < positions.size(); t++) {
      require(std::isfinite(blank_logits[t]), OVERFLOWS);
      for (int rank = 0; needs_words(blank_logits[t]) && rank < words_a_position();
           rank++, next++) {
        float confidence = std::max(1e-30F, found.confidence.at(next));
        positions[t].add({std::log(confidence), found.tokens.at(next)});
      }
      positions[t].add({blank_logits[t] - penalty_, PAD});
      positions[t].keep_the_close_ones();
    }
    if (trigrams_) {
      const Fluency fluency{*trigrams_, weight_, prior_share_, copy_bonus_, source};
      return collapsed(best_alignment(positions, fluency), blank_logits);
    }
    std::vector<Choice> likeliest;
    likeliest.reserve(positions.size());
    for (const Choices& choices : positions) likeliest.push_back(*choices.begin());
    return collapsed(likeliest, blank_logits);
  }

 private:
  // A token is as sure as the surest position that wrote it.
  Hypothesis collapsed(const std::vector<Choice>& chosen,
                       const std::vector<float>& blank_logits) const {
    Hypothesis written;
    for (std::size_t t = 0; t < chosen.size(); t++) {
      if (chosen[t].token == PAD) {
        written.unwritten += log_sigmoid(blank_logits[t]);
        continue;
      }
      float confidence =
          std::exp(chosen[t].log_probability) / (1 + std::exp(blank_logits[t] - penalty_));
      if (t > 0 && chosen[t].token == chosen[t - 1].token) {
        written.confidence.back() = std::max(written.confidence.back(), confidence);
      } else {
        written.tokens.push_back(chosen[t].token);
        written.confidence.push_back(confidence);
      }
    }
    return written;
  }

  float penalty_;
  double weight_, prior_share_, copy_bonus_;
  std::shared_ptr<Trigrams> trigrams_;
};

}  // namespace renewnat

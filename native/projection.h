// W E (Eq. 6 and 9) and its softmax, over all words or over a sentence's shortlist.
#pragma once

#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "threads.h"
#include "weights.h"

namespace renewnat {

// For each position, its `count` likeliest words, the likeliest first.
struct Prediction {
  std::vector<int> tokens;
  std::vector<float> confidence;
};

constexpr const char* OVERFLOWS = "The model's states overflow, so its weights are damaged.";

// renewnat/runtime/shortlist.py, but each sentence has a list of its own.
class Shortlist {
 public:
  Shortlist(std::vector<int> common, std::vector<int> targets, int vocabulary_size)
      : common_(std::move(common)), targets_(std::move(targets)), size_(vocabulary_size) {
    auto is_word = [&](int id) { return id >= FIRST_WORD && id < size_; };
    require(!common_.empty() && std::all_of(common_.begin(), common_.end(), is_word) &&
                std::all_of(targets_.begin(), targets_.end(), is_word) &&
                targets_.size() % size_ == 0,
            "The shortlist is damaged: it does not fit the vocabulary.");
  }

  int vocabulary_size() const { return size_; }

  // The special symbols from `first` on are always among them.
  std::vector<int> words(const Sentence& source, int first) const {
    std::vector<uint64_t> listed(size_ / 64 + 1);
    auto list = [&](int id) { listed[id >> 6] |= uint64_t{1} << (id & 63); };
    for (int id = first; id < FIRST_WORD; id++) list(id);
    std::for_each(common_.begin(), common_.end(), list);
    const std::size_t per_word = targets_.size() / size_;
    for (int id : source) std::for_each_n(targets_.data() + id * per_word, per_word, list);

    std::vector<int> found(FIRST_WORD + common_.size() + source.size() * per_word);
    std::size_t count = 0;
    for (int i = 0; i <= size_ / 64; i++) {
      for (uint64_t bits = listed[i]; bits != 0; bits &= bits - 1) {
        found[count++] = 64 * i + __builtin_ctzll(bits);
      }
    }
    found.resize(count);
    return found;
  }

 private:
  std::vector<int> common_, targets_;
  int size_;
};

// The words are the product's rows, so a shortlist gathers no weights.
class Projection {
 public:
  Projection(const Kernels& kernels, const Matrix& embedding, int first)
      : kernels_(kernels), weights_(kernels, embedding), all_words_(embedding.rows() - first) {
    std::iota(all_words_.begin(), all_words_.end(), first);
  }

  const std::vector<int>& all_words() const { return all_words_; }

  Prediction operator()(const Matrix& states, const std::vector<int>& words, int count = 1) const {
    Prediction found;
    found.tokens.reserve(static_cast<std::size_t>(states.rows()) * count);
    found.confidence.reserve(found.tokens.capacity());
    for (int first = 0; first < states.rows(); first += RUN) {
      predict(states.view({first, std::min(first + RUN, states.rows())}), words, count, found);
    }
    return found;
  }

 private:
  static constexpr int PART = 96;         // words that one thread takes
  static constexpr int CHUNK = 8 * PART;  // words whose logits exist at once, and stay in the cache

  // For up to RUN positions.
  void predict(View states, const std::vector<int>& words, int count, Prediction& found) const {
    static constexpr float NO_BIAS[RUN] = {};
    const PackedColumns positions(kernels_, states);
    const Buffer<float> chunk(CHUNK, positions.lanes());
    const std::size_t places = static_cast<std::size_t>(count) * RUN;
    std::vector<float> best(places, std::numeric_limits<float>::lowest()), totals(RUN);
    std::vector<int32_t> best_words(places, words.front());

    for (int first = 0, all = static_cast<int>(words.size()); first < all; first += CHUNK) {
      const View logits{chunk.data(), std::min(CHUNK, all - first), states.rows, positions.lanes()};
      Team::share(rounded_up(logits.rows, PART) / PART, [&](int part) {
        Range rows{part * PART, std::min(part * PART + PART, logits.rows)};
        kernels_.multiply(weights_.rows(&words[first]), rows, positions.columns(), {0, states.rows},
                          NO_BIAS, logits);
      });
      kernels_.rank(logits, &words[first], {best.data(), best_words.data(), totals.data(), count});
    }

    for (int position = 0; position < states.rows; position++) {
      require(totals[position] >= 1 && std::abs(best[position]) < 1e30F, OVERFLOWS);
      for (std::size_t place = position; place < places; place += RUN) {
        found.tokens.push_back(best_words[place]);
        found.confidence.push_back(std::exp(best[place] - best[position]) / totals[position]);
      }
    }
  }

  const Kernels& kernels_;
  QuantizedRows weights_;
  std::vector<int> all_words_;
};

}  // namespace renewnat

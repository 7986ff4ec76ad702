// renewnat/runtime/trigrams.py. An n-gram is one number, with the vocabulary's size as the base.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "weights.h"

namespace renewnat {

struct StoredTable {
  std::vector<int64_t> ngrams;
  std::vector<float> logarithms;
};

// A hash table with open addressing, at most half full.
class Ngrams {
 public:
  // Every n-gram is below `limit`.
  Ngrams(const StoredTable& stored, int64_t limit) {
    require(stored.ngrams.size() == stored.logarithms.size(), DAMAGED);
    while ((std::size_t{1} << bits_) < 2 * stored.ngrams.size()) bits_++;
    slots_.resize(std::size_t{1} << bits_);
    for (std::size_t i = 0; i < stored.ngrams.size(); i++) {
      const int64_t ngram = stored.ngrams[i];
      require(ngram >= 0 && ngram < limit && std::isfinite(stored.logarithms[i]), DAMAGED);
      slots_[place(ngram)] = {ngram, stored.logarithms[i]};
    }
  }

  const float* find(int64_t ngram) const {
    const Slot& slot = slots_[place(ngram)];
    return slot.ngram == ngram ? &slot.logarithm : nullptr;
  }

  void prefetch(int64_t ngram) const { __builtin_prefetch(&slots_[home(ngram)]); }

  double or_zero(int64_t ngram) const {
    const float* known = find(ngram);
    return known ? *known : 0;
  }

  static constexpr const char* DAMAGED =
      "The trigrams are damaged: they do not fit the vocabulary.";

 private:
  static constexpr int64_t FREE = -1;
  struct Slot {
    int64_t ngram = FREE;
    float logarithm = 0;
  };

  std::size_t home(int64_t ngram) const {
    return static_cast<uint64_t>(ngram) * 0x9E3779B97F4A7C15 >> (64 - bits_);
  }

  std::size_t place(int64_t ngram) const {
    std::size_t index = home(ngram);
    while (slots_[index].ngram != ngram && slots_[index].ngram != FREE) {
      index = (index + 1) & (slots_.size() - 1);
    }
    return index;
  }

  int bits_ = 1;
  std::vector<Slot> slots_;
};

struct History {
  int before = BOS, last = BOS;
};

class Trigrams {
 public:
  // The tables are in the order of trigrams.py.
  Trigrams(const std::vector<StoredTable>& tables, int vocabulary_size)
      : size_(checked(tables, vocabulary_size)),
        unigrams_(by_id(tables[0])),
        bigrams_(tables[1], size_ * size_),
        trigrams_(tables[2], size_ * size_ * size_),
        backoffs1_(by_id(tables[3])),
        backoffs2_(tables[4], size_ * size_) {
    const Ngrams known(tables[0], size_);
    for (int id = 0; id < size_; id++) require(known.find(id) != nullptr, Ngrams::DAMAGED);
    require(static_cast<int64_t>(tables[0].ngrams.size()) == size_, Ngrams::DAMAGED);
  }

  // log P(token | history)
  double follow(History history, int token) const {
    const int64_t pair = history.before * size_ + history.last;
    const int64_t bigram = history.last * size_ + token;
    bigrams_.prefetch(bigram);  // so that the three wait for memory together
    backoffs2_.prefetch(pair);
    if (const float* known = trigrams_.find(pair * size_ + token)) return *known;
    const float* known = bigrams_.find(bigram);
    double shorter = known ? *known : double{backoffs1_.at(history.last)} + unigrams_.at(token);
    return backoffs2_.or_zero(pair) + shorter;
  }

  // log P(token), with no history
  double prior(int token) const { return unigrams_.at(token); }

 private:
  static int checked(const std::vector<StoredTable>& tables, int size) {
    require(tables.size() == 5 && size > FIRST_WORD && size < 1 << 21, Ngrams::DAMAGED);
    return size;
  }

  std::vector<float> by_id(const StoredTable& stored) const {
    const Ngrams table(stored, size_);
    std::vector<float> logarithms(size_);
    for (int id = 0; id < size_; id++) logarithms[id] = static_cast<float>(table.or_zero(id));
    return logarithms;
  }

  int64_t size_;
  std::vector<float> unigrams_;
  Ngrams bigrams_, trigrams_;
  std::vector<float> backoffs1_;
  Ngrams backoffs2_;
};

}  // namespace renewnat

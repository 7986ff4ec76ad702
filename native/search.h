// renewnat/runtime/search.py: from one draft's states to a sentence.
#pragma once

#include "network.h"

namespace renewnat {

// With one word a position.
struct Hypothesis : Prediction {
  double unwritten = 0;  // the log-probability of the choices that wrote no token
};

// Each position's likeliest word.
class Search {
 public:
  virtual ~Search() = default;

  virtual Hypothesis draft(const RenewNAT& network, const Matrix& states,
                           const std::vector<int>& words, const Sentence& /*source*/) const {
    return {network.predict(states, words)};
  }
};

}  // namespace renewnat

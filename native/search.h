// renewnat/runtime/search.py: from one draft's states to a sentence.
#pragma once

#include "network.h"

namespace renewnat {

using Hypothesis = Prediction;  // with one word a position

// Each position's likeliest word.
class Search {
 public:
  virtual ~Search() = default;

  virtual Hypothesis draft(const RenewNAT& network, const Matrix& states,
                           const std::vector<int>& words) const {
    return network.predict(states, words);
  }
};

}  // namespace renewnat

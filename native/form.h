// renewnat/model/forms.py: what differs between the forms of the network.
#pragma once

#include <string>

namespace renewnat {

struct Form {
  std::string name;
  int ends;  // the number of symbols around a sentence's words, which Python puts on the sources
  int shortest_draft, first_predicted, source_positions;
  int first_length, length_classes;
  bool length_is_offset, has_biases, has_plain_copy;
  float source_scale, target_scale, position_scale, prediction_scale;

  int length_of_first_class(int source_length) const {
    return (length_is_offset ? source_length : 0) + first_length;
  }

  // Without one, the length is predicted from the mean of E_X.
  bool has_length_token() const { return name != "authors"; }

  // Whether DSLP predicts from states that have the next layer's positions already.
  bool adds_positions_first() const { return name == "authors"; }

  // Whether the attention copy sees the encoder's positions, or else the target's.
  bool has_source_key_positions() const { return name != "scaled"; }
};

}  // namespace renewnat

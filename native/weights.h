// A network's settings, and its weights by the names that PyTorch gives them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "error.h"
#include "form.h"
#include "matrix.h"

namespace renewnat {

// renewnat/text/vocabulary.py
constexpr int BOS = 0, PAD = 1, EOS = 2, MASK = 4, LENGTH = 5, FIRST_WORD = 6;
using Sentence = std::vector<int>;

struct Architecture {
  std::string kind;  // the network's class: "RenewNAT", "Dslp", "Ctc" or "Dat"
  int vocabulary_size, max_length, max_draft_length;
  int encoder_layers, draft_layers, renew_layers;
  int width, feed_forward, heads;
  bool pre_norm, positions_every_layer;
  Form form;
  std::string copy_function;
  double copy_temperature;
  std::vector<int> draft_lengths;  // by the source's length, for kinds that predict none
};

struct Tensor {
  const float* values;
  std::vector<int> shape;
};

// Each is taken once, in the shape that the architecture expects.
class Weights {
 public:
  Weights(const Kernels& kernels, const Architecture& architecture,
          std::map<std::string, Tensor> tensors)
      : kernels(kernels), architecture(architecture), tensors_(std::move(tensors)) {}

  Matrix matrix(const std::string& name, int rows, int width) { return take(name, {rows, width}); }
  Matrix vector(const std::string& name, int width) { return take(name, {width}); }

  // Of the length classifier, or of one of DSLP's joins.
  Matrix bias_of(const std::string& name, int width) {
    return architecture.form.has_biases ? vector(name + ".bias", width) : Matrix::zeros(1, width);
  }

  void check_all_taken() const {
    if (!tensors_.empty()) refuse(tensors_.begin()->first);
  }

  const Kernels& kernels;
  const Architecture& architecture;

 private:
  Matrix take(const std::string& name, const std::vector<int>& shape) {
    auto found = tensors_.extract(name);
    if (!found || found.mapped().shape != shape) refuse(name);
    Matrix copy(shape.size() == 2 ? shape.front() : 1, shape.back());
    for (int i = 0; i < copy.rows(); i++) {
      copy.set(i, found.mapped().values + std::ptrdiff_t{i} * copy.width());
    }
    return copy;
  }

  [[noreturn]] static void refuse(const std::string& name) {
    throw Error("The weights are another model's: " + name + " does not fit its architecture.");
  }

  std::map<std::string, Tensor> tensors_;
};

}  // namespace renewnat

// Memory in the shapes that the kernels take.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "kernels.h"

namespace renewnat {

inline int rounded_up(int count, int multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

// Starts on a cache line, and is not cleared.
template <class Value>
class Buffer {
 public:
  Buffer() = default;
  // An allocator that aligns would take several times as long.
  Buffer(std::size_t rows, std::size_t width)
      : bytes_(new char[rows * width * sizeof(Value) + LINE - 1]) {}
  Value* data() const {
    const std::size_t gap = -reinterpret_cast<std::uintptr_t>(bytes_.get()) % LINE;
    return reinterpret_cast<Value*>(bytes_.get() + gap);
  }

 private:
  static constexpr std::size_t LINE = 64;
  std::unique_ptr<char[]> bytes_;
};

// A row for each position. Only its padding starts as zeros.
class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int width) : rows_(rows), width_(width), values_(rows, stride()) {
    if (width == depth()) return;
    for (int i = 0; i < rows; i++) std::fill(row(i) + width, row(i) + depth(), 0.0F);
  }

  static Matrix zeros(int rows, int width) {
    Matrix matrix(rows, width);
    std::fill(matrix.row(0), matrix.row(rows), 0.0F);
    return matrix;
  }

  int rows() const { return rows_; }
  int width() const { return width_; }
  int depth() const { return rounded_up(width_, RUN); }
  float* row(int index) const { return values_.data() + index * stride(); }
  void set(int index, const float* from) { std::copy_n(from, width_, row(index)); }

  View view() const { return view({0, rows_}); }
  View view(Range rows) const { return view(rows, {0, width_}); }
  View view(Range rows, Range columns) const {
    return {row(rows.begin) + columns.begin, rows.end - rows.begin, columns.end - columns.begin,
            stride()};
  }

  Matrix copy() const { return copy({0, rows_}); }
  Matrix copy(Range rows) const {
    Matrix same(rows.end - rows.begin, width_);
    for (int i = 0; i < same.rows(); i++) same.set(i, row(rows.begin + i));
    return same;
  }

  Matrix rows_at(const std::vector<int>& indices) const {
    Matrix chosen(static_cast<int>(indices.size()), width_);
    for (int i = 0; i < chosen.rows(); i++) chosen.set(i, row(indices[i]));
    return chosen;
  }

  void scale(float factor) {
    for (int i = 0; i < rows_; i++) {
      std::for_each_n(row(i), width_, [factor](float& value) { value *= factor; });
    }
  }

 private:
  std::ptrdiff_t stride() const { return depth() + MOST_LANES; }

  int rows_ = 0, width_ = 0;
  Buffer<float> values_;
};

// Where each sentence lies among a matrix's rows. They follow one another with no padding.
class Places {
 public:
  void add(int length) { starts_.push_back(rows() + length); }
  int count() const { return static_cast<int>(starts_.size()) - 1; }
  int rows() const { return starts_.back(); }
  int start(int index) const { return starts_[index]; }
  int length(int index) const { return starts_[index + 1] - starts_[index]; }
  Range operator[](int index) const { return {starts_[index], starts_[index + 1]}; }

 private:
  std::vector<int> starts_{0};
};

// Each row has a scale of its own, so its products do not depend on the other rows.
class QuantizedRows {
 public:
  QuantizedRows(const Kernels& kernels, const Matrix& from)
      : count_(from.rows()), depth_(from.depth()), bytes_(count_, depth_), scales_(count_, 1) {
    kernels.quantize(from.view(), rows());
  }
  int count() const { return count_; }
  Rows rows(const int* chosen = nullptr) const {
    return {bytes_.data(), scales_.data(), depth_, chosen};
  }

 private:
  int count_, depth_;
  Buffer<uint8_t> bytes_;
  Buffer<float> scales_;
};

class PackedColumns {
 public:
  PackedColumns(const Kernels& kernels, View from)
      : count_(from.rows),
        depth_(rounded_up(from.width, RUN)),
        quads_(lanes(), depth_ / 4),
        offsets_(lanes(), depth_ / RUN),
        scales_(lanes(), 1) {
    kernels.pack(from, columns(), Buffer<uint8_t>(1, depth_).data());
  }
  int count() const { return count_; }
  int lanes() const { return rounded_up(count_, MOST_LANES); }
  Columns columns() const { return {quads_.data(), offsets_.data(), scales_.data(), depth_}; }

 private:
  int count_, depth_;
  Buffer<int32_t> quads_, offsets_;
  Buffer<float> scales_;
};

}  // namespace renewnat

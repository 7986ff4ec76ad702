// renewnat/model/torch_engine.py: one step at a time, on padded arrays, for the searches in Python.
#pragma once

#include <pybind11/stl.h>

#include "algorithm.h"
#include "calls.h"
#include "methods.h"

namespace renewnat::steps {

constexpr const char* MISFIT = "The arrays of one batch do not fit each other.";

// An array of (sentences, positions, numbers), which needs no GIL.
template <class Value>
struct Padded {
  Value* data;
  std::ptrdiff_t length, width;
  Value* at(int sentence, int position) const {
    return data + (sentence * length + position) * width;
  }
};

template <class Value>
Padded<Value> filled(Array<Value>& array, py::ssize_t count, py::ssize_t length, py::ssize_t width,
                     Value filling) {
  array = Array<Value>({count, length, width});
  std::fill_n(array.mutable_data(), array.size(), filling);
  return {array.mutable_data(), length, width};
}

inline Padded<const float> states_in(const Array<float>& array, py::ssize_t count,
                                     py::ssize_t length, int width) {
  require(array.ndim() == 3 && array.shape(0) == count && array.shape(1) == length &&
              array.shape(2) == width,
          MISFIT);
  return {array.data(), length, width};
}

// Each row up to its padding.
inline std::vector<Ids> unpadded(const Array<int64_t>& array) {
  require(array.ndim() == 2, MISFIT);
  std::vector<Ids> rows;
  for (py::ssize_t i = 0; i < array.shape(0); i++) {
    const int64_t* row = array.data() + i * array.shape(1);
    rows.emplace_back(row, std::find(row, row + array.shape(1), PAD));
  }
  return rows;
}

inline int candidates_of(std::size_t targets, const std::vector<Sentence>& sources) {
  require(targets > 0 && !sources.empty() && targets % sources.size() == 0, MISFIT);
  return static_cast<int>(targets / sources.size());
}

// Writes the sentences of `states` to those from `first`.
inline void scatter(const Matrix& states, const Places& sentences, int first, Padded<float> to) {
  for (int i = 0; i < sentences.count(); i++) {
    for (int t = 0; t < sentences.length(i); t++) {
      std::copy_n(states.row(sentences.start(i) + t), states.width(), to.at(first + i, t));
    }
  }
}

inline Encoded gathered(const std::vector<Sentence>& sources, Padded<const float> memory,
                        Range group) {
  Encoded encoded{slice(sources, group), {}, {}};
  const Places places = places_of(encoded.source);
  encoded.memory = Matrix(places.rows(), static_cast<int>(memory.width));
  for (int i = 0; i < places.count(); i++) {
    for (int s = 0; s < places.length(i); s++) {
      encoded.memory.set(places.start(i) + s, memory.at(group.begin + i, s));
    }
  }
  return encoded;
}

// E_X, the drafts' lengths, and the logits of the lengths.
inline py::tuple encode(const RenewNAT& network, const Array<int64_t>& source,
                        const Allowance& allowance) {
  const std::vector<Sentence> sources = checked_sources(network.architecture, unpadded(source));
  const int classes = network.form().length_classes;
  Array<float> memory_array, logits_array;
  const auto memory = filled(memory_array, source.shape(0), source.shape(1), network.width(), 0.0F);
  const auto logits = filled(logits_array, source.shape(0), 1, classes, 0.0F);
  std::vector<int> lengths(sources.size());
  in_groups(network, sources, 1, allowance, [&](Range group) {
    const Encoded encoded = network.encode(slice(sources, group));
    scatter(encoded.memory, places_of(encoded.source), group.begin, memory);
    for (int i = 0; i < group.end - group.begin; i++) {
      lengths[group.begin + i] = network.draft_length(encoded, i);
    }
    for (int i = 0; i < encoded.length_logits.rows(); i++) {
      std::copy_n(encoded.length_logits.row(i), classes, logits.at(group.begin + i, 0));
    }
  });
  return py::make_tuple(memory_array, lengths, logits_array);
}

// E_Ypot, and a list of what else the base model's search needs.
inline py::tuple draft(const RenewNAT& network, const Array<int64_t>& source,
                       const Array<float>& memory_array, const Array<bool>& valid,
                       const Allowance& allowance) {
  const std::vector<Sentence> sources = checked_sources(network.architecture, unpadded(source));
  const auto memory = states_in(memory_array, source.shape(0), source.shape(1), network.width());
  require(valid.ndim() == 2, MISFIT);
  const py::ssize_t count = valid.shape(0), longest = valid.shape(1);
  require(longest <= network.architecture.max_draft_length, "A draft is too long for the model.");
  const int candidates = candidates_of(count, sources);
  const bool* marks = valid.data();
  Array<float> states_array, outputs_array;
  const auto states = filled(states_array, count, longest, network.width(), 0.0F);
  std::vector<std::optional<Matrix>> outputs(count);

  in_groups(network, sources, candidates, allowance, [&](Range group) {
    const int first = group.begin * candidates;
    Places drafts;
    for (int i = first; i < group.end * candidates; i++) {
      drafts.add(
          static_cast<int>(std::count(marks + i * longest, marks + (i + 1) * longest, true)));
    }
    const Matrix drafted = network.draft(gathered(sources, memory, group), drafts);
    scatter(drafted, drafts, first, states);
    for (int i = 0; i < drafts.count(); i++) {
      outputs[first + i] = network.draft_outputs(drafted.copy(drafts[i]));
    }
  });

  py::list extras;
  if (outputs.front()) {
    const bool is_graph = network.architecture.kind == "Dat";
    const auto to = filled(outputs_array, count, longest, is_graph ? longest : 1, Dat::IMPOSSIBLE);
    for (int i = 0; i < count; i++) {
      Places one;
      one.add(outputs[i]->rows());
      scatter(*outputs[i], one, i, to);
    }
    extras.append(is_graph ? outputs_array : outputs_array.reshape({count, longest}));
  }
  return py::make_tuple(states_array, extras);
}

inline Array<float> renew(const RenewNAT& network, const Array<int64_t>& source,
                          const Array<float>& memory_array, const Array<int64_t>& tokens,
                          const Allowance& allowance) {
  const Architecture& architecture = network.architecture;
  const std::vector<Sentence> sources = checked_sources(architecture, unpadded(source));
  const auto memory = states_in(memory_array, source.shape(0), source.shape(1), network.width());
  std::vector<Sentence> targets;
  for (const Ids& ids : unpadded(tokens)) {
    targets.push_back(checked(architecture, ids, 0, architecture.max_draft_length));
  }
  const int candidates = candidates_of(targets.size(), sources);
  Array<float> states_array;
  const auto states = filled(states_array, tokens.shape(0), tokens.shape(1), network.width(), 0.0F);
  in_groups(network, sources, candidates, allowance, [&](Range group) {
    const std::vector<Sentence> inputs = slice(targets, group, candidates);
    const Matrix renewed = network.renew(gathered(sources, memory, group), inputs);
    scatter(renewed, places_of(inputs), group.begin * candidates, states);
  });
  return states_array;
}

// The `count` likeliest words of each wanted position. The others get <pad>, with a confidence
// of 1.
inline py::tuple predict(const RenewNAT& network, const Array<int64_t>& source,
                         const Array<float>& states_array, const Array<bool>& wanted,
                         const Shortlist* shortlist, int count, const Allowance& allowance) {
  const std::vector<Sentence> sources = checked_sources(network.architecture, unpadded(source));
  require(wanted.ndim() == 2, MISFIT);
  require(count > 0 && count <= network.architecture.vocabulary_size,
          "A position has fewer words than were asked for.");
  const py::ssize_t rows = wanted.shape(0), longest = wanted.shape(1);
  const auto states = states_in(states_array, rows, longest, network.width());
  const int candidates = candidates_of(rows, sources);
  const bool* marks = wanted.data();
  Array<int64_t> tokens_array;
  Array<float> confidence_array;
  const auto tokens = filled<int64_t>(tokens_array, rows, longest, count, PAD);
  const auto confidence = filled(confidence_array, rows, longest, count, 1.0F);

  in_groups(network, sources, candidates, allowance, [&](Range group) {
    for (int i = group.begin; i < group.end; i++) {
      const int first = i * candidates;
      std::vector<int> places;  // counted through the source's candidates
      for (int place = 0; place < candidates * longest; place++) {
        if (marks[first * longest + place]) places.push_back(place);
      }
      Matrix chosen(static_cast<int>(places.size()), network.width());
      for (int j = 0; j < chosen.rows(); j++) chosen.set(j, states.at(first, places[j]));
      const auto found = network.predict(chosen, words_for(network, shortlist, sources[i]), count);
      for (std::size_t j = 0; j < places.size(); j++) {
        std::copy_n(&found.tokens[j * count], count, tokens.at(first, places[j]));
        std::copy_n(&found.confidence[j * count], count, confidence.at(first, places[j]));
      }
    }
  });
  return py::make_tuple(tokens_array, confidence_array);
}

}  // namespace renewnat::steps

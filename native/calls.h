// Between Python and the network: checking what comes in, and working without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <exception>
#include <vector>

#include "network.h"
#include "threads.h"

namespace renewnat {

namespace py = pybind11;

template <class Value>
using Array = py::array_t<Value, py::array::c_style | py::array::forcecast>;

// Weights that do not fit the cache are read once for all sentences of a group. Those that do fit
// would be pushed out by a large group's states.
inline int tokens_in_a_group(const Architecture& architecture) { return architecture.width / 2; }

// What one call may use.
struct Allowance {
  Cores cores;
  py::function go_on;  // raises if the call should stop. Calling it also runs signal handlers.
};

// At exit, Python ends a daemon thread that asks for the GIL by unwinding its stack. That would
// free Python's objects without the GIL, and abort. So the thread sleeps until the process is gone.
inline void take_the_gil(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

// Runs work(range) for groups of neighbouring sources, each of which has `candidates` targets.
template <class Work>
void in_groups(const RenewNAT& network, const std::vector<Sentence>& sources, int candidates,
               const Allowance& allowance, const Work& work) {
  std::size_t tokens = 0;
  for (const Sentence& source : sources) tokens += source.size();
  const std::size_t limit = std::min<std::size_t>(
      tokens_in_a_group(network.architecture) / candidates, tokens / allowance.cores.workers);
  std::vector<Range> groups;
  std::size_t filled = 0;
  for (int i = 0; i < static_cast<int>(sources.size()); i++) {
    if (groups.empty() || filled >= limit) {
      groups.push_back({i, i});
      filled = 0;
    }
    groups.back().end++;
    filled += sources[i].size();
  }

  PyThreadState* const thread = PyEval_SaveThread();
  auto go_on = [&] {
    take_the_gil(thread);
    PyObject* answer = PyObject_CallNoArgs(allowance.go_on.ptr());
    Py_XDECREF(answer);
    PyEval_SaveThread();
    if (!answer) throw Stopped();
  };
  std::exception_ptr failure;
  try {
    share_out(static_cast<int>(groups.size()), allowance.cores, go_on,
              [&](int index) { work(groups[index]); });
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  take_the_gil(thread);
  if (PyErr_Occurred()) throw py::error_already_set();
  if (failure) std::rethrow_exception(failure);
}

using Ids = std::vector<int64_t>;

inline Sentence checked(const Architecture& architecture, const Ids& ids, int shortest,
                        int longest) {
  const auto length = static_cast<int64_t>(ids.size());
  if (length < shortest || length > longest) {
    throw Error("A sentence has " + std::to_string(length) + " subwords, and the model takes " +
                std::to_string(shortest) + " to " + std::to_string(longest) + ".");
  }
  for (int64_t id : ids) {
    if (id < 0 || id >= architecture.vocabulary_size) {
      throw Error("The id " + std::to_string(id) + " is not in the model's vocabulary.");
    }
  }
  return {ids.begin(), ids.end()};
}

inline std::vector<Sentence> checked_sources(const Architecture& architecture,
                                             const std::vector<Ids>& sources) {
  std::vector<Sentence> sentences;
  sentences.reserve(sources.size());
  for (const Ids& ids : sources) {
    sentences.push_back(
        checked(architecture, ids, 1, architecture.max_length + architecture.form.ends));
  }
  return sentences;
}

template <class Value>
std::vector<Value> slice(const std::vector<Value>& values, Range range, int each = 1) {
  return {values.begin() + range.begin * each, values.begin() + range.end * each};
}

}  // namespace renewnat

// The module renewnat._native. Only renewnat/runtime/native_engine.py uses it.
#include <pybind11/stl.h>

#include "collapse.h"
#include "processor.h"
#include "steps.h"

namespace renewnat {
namespace {

template <class Value>
Value setting(const py::dict& settings, const char* name) {
  try {
    return settings[name].cast<Value>();
  } catch (const py::cast_error&) {
    throw Error(std::string("The architecture's ") + name + " is out of range.");
  }
}

Form form_in(const py::dict& settings) {
  Form form{};
  form.name = setting<std::string>(settings, "form");
  form.ends = setting<int>(settings, "ends");
  form.shortest_draft = setting<int>(settings, "shortest_draft");
  form.first_predicted = setting<int>(settings, "first_predicted");
  form.source_positions = setting<int>(settings, "source_positions");
  form.first_length = setting<int>(settings, "first_length");
  form.length_classes = setting<int>(settings, "length_classes");
  form.length_is_offset = setting<bool>(settings, "length_is_offset");
  form.has_biases = setting<bool>(settings, "has_biases");
  form.has_plain_copy = setting<bool>(settings, "has_plain_copy");
  form.source_scale = setting<float>(settings, "source_scale");
  form.target_scale = setting<float>(settings, "target_scale");
  form.position_scale = setting<float>(settings, "position_scale");
  form.prediction_scale = setting<float>(settings, "prediction_scale");
  return form;
}

Architecture architecture_in(const py::dict& settings) {
  auto size = [&](const char* name) { return setting<int>(settings, name); };
  auto text = [&](const char* name) { return setting<std::string>(settings, name); };
  Architecture architecture{};
  architecture.kind = text("kind");
  architecture.vocabulary_size = size("vocabulary_size");
  architecture.max_length = size("max_length");
  architecture.max_draft_length = size("max_draft_length");
  architecture.encoder_layers = size("encoder_layers");
  architecture.renew_layers = size("renew_layers");
  architecture.draft_layers = size("draft_layers");
  architecture.width = size("width");
  architecture.feed_forward = size("feed_forward");
  architecture.heads = size("heads");
  architecture.pre_norm = text("norm") == "pre";
  architecture.form = form_in(settings);
  architecture.positions_every_layer = setting<bool>(settings, "positions_every_layer");
  architecture.copy_function = text("copy_function");
  architecture.copy_temperature = setting<double>(settings, "copy_temperature");
  architecture.draft_lengths = setting<std::vector<int>>(settings, "draft_lengths");
  return architecture;
}

std::unique_ptr<RenewNAT> open_network(const py::dict& settings,
                                       const std::map<std::string, Array<float>>& arrays,
                                       const std::string& kernels) {
  const Architecture architecture = architecture_in(settings);
  std::map<std::string, Tensor> tensors;
  for (const auto& [name, array] : arrays) {
    tensors[name] = {array.data(), {array.shape(), array.shape() + array.ndim()}};
  }
  Weights weights(kernels_named(kernels), architecture, std::move(tensors));
  return build(weights);
}

template <class Value>
std::vector<Value> flat(const Array<Value>& array) {
  return {array.data(), array.data() + array.size()};
}

std::shared_ptr<Trigrams> open_trigrams(
    const std::vector<std::pair<Array<int64_t>, Array<float>>>& arrays, int vocabulary_size) {
  std::vector<StoredTable> tables;
  tables.reserve(arrays.size());
  for (const auto& [ngrams, logarithms] : arrays)
    tables.push_back({flat(ngrams), flat(logarithms)});
  return std::make_shared<Trigrams>(tables, vocabulary_size);
}

// With the log-probability of the choices behind it.
using Found = std::pair<Sentence, double>;

std::vector<Found> translate(const RenewNAT& network, const std::vector<Ids>& ids,
                             const Decoding& decoding, const Allowance& allowance) {
  const std::vector<Sentence> sources = checked_sources(network.architecture, ids);
  std::vector<Found> targets(sources.size());
  in_groups(network, sources, 1, allowance, [&](Range group) {
    int index = group.begin;
    for (Translation& each : decode(network, slice(sources, group), decoding)) {
      double sum = each.hypothesis.unwritten;
      for (float confidence : each.hypothesis.confidence) sum += std::log(confidence + 1e-30F);
      targets[index++] = {std::move(each.hypothesis.tokens), sum};
    }
  });
  return targets;
}

// Multiply-adds a second, of one core.
double peak(const std::string& kernels) {
  const Clock::time_point start = Clock::now();
  const double done = kernels_named(kernels).peak(500'000);
  return done / std::chrono::duration<double>(Clock::now() - start).count();
}

void translate_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    py::set_error(py::module_::import("renewnat.errors").attr("RenewNATError"), error.what());
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  using namespace py::literals;
  py::register_local_exception_translator(translate_error);

  py::list names;
  for (const NamedKernels& each : usable_kernels()) names.append(each.name);
  module.attr("usable_kernels") = names;
  module.def("peak", peak);

  py::class_<Turns>(module, "Turns").def(py::init());
  py::class_<Allowance>(module, "Allowance")
      .def(py::init([](int workers, int threads, Turns& turns, py::function go_on) {
             require(workers > 0 && threads > 0, "It takes a worker and a thread at least.");
             return Allowance{{workers, threads, &turns}, std::move(go_on)};
           }),
           py::keep_alive<1, 4>());

  py::class_<Shortlist, std::shared_ptr<Shortlist>>(module, "Shortlist")
      .def(py::init([](const Array<int>& common, const Array<int>& targets, int vocabulary_size) {
        return Shortlist(flat(common), flat(targets), vocabulary_size);
      }));
  py::class_<Trigrams, std::shared_ptr<Trigrams>>(module, "Trigrams").def(py::init(&open_trigrams));

  py::class_<Search, std::shared_ptr<Search>>(module, "Search")
      .def(py::init([](const py::object& /*trigrams*/) { return Search(); }), "trigrams"_a);
  py::class_<Collapse, Search, std::shared_ptr<Collapse>>(module, "Collapse")
      .def(py::init<double, double, double, double, std::shared_ptr<Trigrams>>(), "blank_penalty"_a,
           "trigram_weight"_a, "prior_share"_a, "copy_bonus"_a, "trigrams"_a)
      .def("__call__", [](const Collapse& search, const Array<int>& tokens,
                          const Array<float>& confidence, const Array<float>& blank_logits,
                          const Sentence& source) {
        Hypothesis found = search({flat(tokens), flat(confidence)}, flat(blank_logits), source);
        return py::make_tuple(found.tokens, found.confidence, found.unwritten);
      });
  py::class_<Decoding>(module, "Decoding")
      .def(
          py::init<std::shared_ptr<Search>, std::shared_ptr<Shortlist>, float, double, bool, int>(),
          "search"_a.none(false), "shortlist"_a, "alpha"_a, "delta"_a, "renew_all"_a, "passes"_a);

  py::class_<RenewNAT>(module, "Network")
      .def(py::init(&open_network))
      .def("translate", translate)
      .def("encode", steps::encode)
      .def("draft", steps::draft)
      .def("renew", steps::renew)
      .def("predict", steps::predict);
}

}  // namespace renewnat

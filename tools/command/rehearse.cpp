#include "rehearse.hpp"

#include <algorithm>

#include "command.hpp"
#include "opened.hpp"
#include "signatures.hpp"
#include "stand_ins.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

using detail::Argument;
using detail::Number;
using detail::Shape;
using detail::Signature;
using detail::Type;
using Parameter = detail::FunctionInfo::Parameter;
using List = std::vector<Argument>;

List operator+(List list, const List& more) {
  list.insert(list.end(), more.begin(), more.end());
  return list;
}

/// The first parameters, with an array of windows counted as one and then spread out.
std::vector<Parameter> leading(const Entry& function, std::size_t count) {
  const std::vector<Parameter>& all = function.info.parameters;
  if (all.size() < count) {
    throw SourceError(text(function.info.file, ": `", function.info.facts.name, "` has ",
                           count_of(all.size(), "parameter"), ", but needs ", count,
                           " for the skeleton's inputs"));
  }
  std::vector<Parameter> inputs;
  for (Parameter parameter : std::span(all).first(count)) {
    const bool is_array = parameter.type.kind == Type::Kind::array;
    const std::size_t copies = is_array ? parameter.type.count : 1;
    if (is_array) parameter.type = Type(parameter.type.members[0].type);
    inputs.insert(inputs.end(), copies, parameter);
  }
  return inputs;
}

class Caller {
 public:
  explicit Caller(const ShownCall& call) : call_(call) {}

  /// Runs what was deferred. The producer's result is a temporary, as in a program.
  void finish() {
    if (produced_ != nullptr)
      *produced_ = detail::Array(produced_->type(), Shape::empty(produced_->shape().rank));
    Context::current().finish();
  }

  void map() { elementwise(call_.inputs.value_or(1)); }
  void zip() { elementwise(call_.inputs.value_or(2)); }

  void reduce() {
    const OpenedReduce skeleton = reduction();
    const List arguments = List{element_input(1)} + extras(2);
    if (!call_.skeleton.ends_with("by_key")) {
      skeleton.run(arguments);
      return;
    }
    skeleton.run_by_key(List{made_.output(call_.type, 1), made_.output(element(), 1)},
                        List{companion(arguments[0])} + arguments);
  }

  void reduce_lines() {
    const Argument matrix = element_input(2);
    require(matrix.shape->rank == 2, "a --shape of rows and columns, such as 1024x1024");
    reduction().run_on(
        call_.skeleton.ends_with("rows") ? detail::Lines::rows : detail::Lines::columns,
        List{made_.output(element(), 1)}, List{matrix} + extras(2));
  }

  void scan() {
    const OpenedScan skeleton(function().source, element(), ScanOptions{.associative = true});
    const List arguments = List{element_input(1)} + extras(2);
    const List outputs{made_.output(element(), arguments[0].shape->rank)};
    if (!call_.skeleton.ends_with("by_key")) return skeleton.run(outputs, arguments, start());
    skeleton.run_by_key(outputs, List{companion(arguments[0])} + arguments, start());
  }

  void filter() {
    List outputs{made_.output(element(), 1)};
    if (call_.skeleton.ends_with("partition")) outputs.push_back(made_.output(element(), 1));
    Opened<detail::Selection>(function().source, element())
        .run(outputs, List{element_input(1)} + extras(1));
  }

  void unique() {
    Opened<detail::Selection>(element(), call_.function ? &call_.function->source : nullptr)
        .run(List{made_.output(element(), 1)}, List{element_input(1)} + extras(2));
  }

  void sort() {
    List inputs{element_input(1)};
    if (call_.skeleton.ends_with("by_key")) inputs.push_back(companion(inputs[0]));
    List outputs;
    for (const Argument& input : inputs)
      outputs.push_back(made_.output(*input.type, input.shape->rank));
    using Sorting = Opened<detail::Sorting>;
    (call_.function ? Sorting(function().source, element(), SortOptions{})
                    : Sorting(element(), SortOptions{}))
        .run(outputs, inputs + extras(2));
  }

  void histogram() {
    List inputs{element_input(1)};
    Number total = Number::u64;
    if (call_.skeleton.ends_with("weighted")) {
      inputs.push_back(companion(inputs[0]));
      total = total_of(call_.type.number);
    }
    Opened<detail::Binning>(function().source, element(), HistogramOptions{})
        .run(made_.output(detail::number_type(total), 1), detail::argument(call_.bins),
             inputs + extras(1), inputs.size());
  }

  void stencil() {
    const detail::FunctionInfo& info = function().info;
    const std::size_t count =
        call_.inputs.value_or(std::max<std::size_t>(through_windows(info), 1));
    const std::vector<Parameter> parameters = leading(function(), count);
    const bool iterates = call_.skeleton.ends_with("iterate");
    const bool gives_fields = iterates && info.result.kind == Type::Kind::record &&
                              info.result.name != parameters[0].type.name;
    const Signature signature = signature_of(function(), parameters, call_.tuple || gives_fields);
    std::vector<const void*> fills;
    fills.reserve(signature.inputs.size());
    for (const Type* type : signature.inputs) fills.push_back(made_.zero(*type));
    const OpenedStencil skeleton(function().source, signature, call_.border, call_.reach, fills,
                                 std::size_t{0});

    const List cells = inputs(parameters, shape(std::max(1, static_cast<int>(info.reach.size()))));
    if (!iterates) return skeleton.run(outputs(signature, cells[0]), cells + extras(count));
    List fields;
    for (const Type* type : signature.results) {
      const std::size_t k = fields.size();
      require(k < cells.size() && cells[k].array != nullptr && cells[k].type->name == type->name,
              "a function whose results have the types of its first inputs");
      fields.push_back(detail::writing(const_cast<detail::Array&>(*cells[k].array)));
    }
    skeleton.advance(fields, cells + extras(count), call_.steps, {});
  }

  void all_pairs() {
    const bool is_folded = call_.producer.has_value();
    require(!is_folded || call_.producer_inputs == 2, "--zip, not --map");
    const Entry& pairing = is_folded ? *call_.producer : function();
    const Signature signature = signature_of(pairing, leading(pairing, 2), false);
    const Shape left = shape(2);
    require(left.rank == 2, "a --shape of rows and columns, such as 1024x1024");
    require(!signature.results.empty(), "a function with a result");
    const List matrices{
        detail::reading(made_.container(*signature.inputs[0], left)),
        detail::reading(made_.container(*signature.inputs[1], {2, 1, left.columns, left.rows}))};
    using Pairing = Opened<detail::Pairing>;
    const List result = outputs(signature, matrices[0]);
    if (!is_folded) return Pairing(pairing.source, signature).run(result, matrices + extras(2));
    const Opened<detail::Elementwise> zip("Zip", pairing.source, signature, MapOptions{});
    Pairing(reduction(), zip, signature).run(result, matrices + extras(2) + extras(pairing, 2));
  }

  void accumulate() {
    require(!call_.producer, "no --map or --zip");
    const std::vector<Parameter> parameters = leading(function(), 2);
    const bool has_points = parameters[1].type.name == "IndexPoint";
    const Shape cells = shape(has_points ? 2 : 1);
    require(has_points == (cells.rank > 1), "Index for one dimension, and IndexPoint for more");
    const Signature signature{
        {&element()},
        false,
        {&element(), has_points ? &detail::type_of<IndexPoint>() : &detail::type_of<Index>()}};
    Opened<detail::Accumulating>(function().source, signature, AccumulateOptions{})
        .run(List{detail::writing(made_.container(element(), cells))} + extras(2));
  }

 private:
  void require(bool holds, const char* what) const {
    if (!holds) throw UsageError(text(call_.skeleton, " needs ", what));
  }

  const Entry& function() const {
    require(call_.function.has_value(), "a FILE");
    return *call_.function;
  }

  /// For the skeletons with one type of element.
  Parameter first_parameter() const {
    return call_.function ? leading(*call_.function, 1)[0]
                          : Parameter{"", "", false, {}, call_.type};
  }
  const Type& element() { return made_.kept(first_parameter().type); }
  Argument element_input(int rank) { return inputs({first_parameter()}, shape(rank))[0]; }

  const void* start() { return call_.start ? made_.zero(element()) : nullptr; }
  OpenedReduce reduction() {
    return OpenedReduce(function().source, element(), start(), ReduceOptions{.associative = true});
  }

  /// Large enough for the kernels that real work gets.
  Shape shape(int rank) const {
    for (const auto* shown : {&call_.function, &call_.producer}) {
      const bool has_points = *shown && !(*shown)->info.parameters.empty() &&
                              (*shown)->info.parameters[0].type.name == "IndexPoint";
      if (has_points) rank = std::max(rank, 2);
    }
    constexpr Shape usual[] = {{1, 1, 1, 1 << 22}, {2, 1, 2048, 2048}, {3, 64, 256, 256}};
    return call_.shape.value_or(usual[rank - 1]);
  }

  Signature signature_of(const Entry& shown, const std::vector<Parameter>& parameters, bool tuple) {
    Signature signature{{}, tuple, {}};
    for (const Parameter& input : parameters) signature.inputs.push_back(&made_.kept(input.type));
    const Type& result = shown.info.result;
    if (!tuple) {
      if (result.kind != Type::Kind::nothing) signature.results = {&result};
      return signature;
    }
    require(result.kind == Type::Kind::record, "a function that returns a struct for --tuple");
    for (const detail::Member& member : result.members) {
      const bool holds_fields = member.type.kind == Type::Kind::array && result.members.size() == 1;
      signature.results.insert(signature.results.end(), holds_fields ? member.type.count : 1,
                               holds_fields ? &member.type.members[0].type : &member.type);
    }
    return signature;
  }

  List stored(const std::vector<Parameter>& parameters, Shape extents) {
    List all;
    for (const Parameter& parameter : parameters) all.push_back(made_.input(parameter, extents));
    return all;
  }

  /// The first comes from the producer, if there is one.
  List inputs(const std::vector<Parameter>& parameters, Shape extents) {
    List all = stored(parameters, extents);
    if (!call_.producer) return all;
    const Entry& producer = *call_.producer;
    if (producer.info.result.name != parameters[0].type.name) {
      throw SourceError(text(producer.info.file, ": `", producer.info.facts.name, "` returns `",
                             producer.info.result_spelling, "`, but the input of ", call_.skeleton,
                             " is `", parameters[0].type.name, '`'));
    }
    const std::vector<Parameter> own = leading(producer, call_.producer_inputs);
    const List result = apply(producer, own, stored(own, extents), false);
    produced_ = result[0].target;
    all[0] = detail::reading(*produced_, true);
    return all;
  }

  /// Keys, values or weights for an input.
  Argument companion(const Argument& input) {
    return detail::reading(made_.container(call_.type, *input.shape));
  }

  List outputs(const Signature& signature, const Argument& input) {
    List all;
    for (const Type* type : signature.results)
      all.push_back(made_.output(*type, input.shape->rank));
    return all;
  }

  List extras(const Entry& shown, std::size_t first) {
    List all;
    const std::vector<Parameter>& parameters = shown.info.parameters;
    for (std::size_t k = first; k < parameters.size(); ++k)
      all.push_back(made_.extra(parameters[k]));
    return all;
  }
  List extras(std::size_t first) {
    return call_.function ? extras(*call_.function, first) : List();
  }

  /// A Map or Zip. Returns its outputs.
  List apply(const Entry& shown, const std::vector<Parameter>& parameters, const List& elements,
             bool tuple) {
    const Signature signature = signature_of(shown, parameters, tuple);
    const List results = outputs(signature, elements[0]);
    const char* name = elements.size() == 1 ? "Map" : "Zip";
    Opened<detail::Elementwise>(name, shown.source, signature, MapOptions{})
        .run(results, elements + extras(shown, elements.size()));
    return results;
  }

  void elementwise(std::size_t count) {
    const std::vector<Parameter> parameters = leading(function(), count);
    apply(function(), parameters, inputs(parameters, shape(1)), call_.tuple);
  }

  const ShownCall& call_;
  StandIns made_;
  detail::Array* produced_ = nullptr;
};

constexpr std::pair<std::string_view, void (Caller::*)()> callers[] = {
    {"map", &Caller::map},
    {"zip", &Caller::zip},
    {"reduce", &Caller::reduce},
    {"reduce.rows", &Caller::reduce_lines},
    {"reduce.columns", &Caller::reduce_lines},
    {"reduce.by_key", &Caller::reduce},
    {"scan", &Caller::scan},
    {"scan.by_key", &Caller::scan},
    {"stencil", &Caller::stencil},
    {"stencil.iterate", &Caller::stencil},
    {"all_pairs", &Caller::all_pairs},
    {"filter", &Caller::filter},
    {"filter.partition", &Caller::filter},
    {"unique", &Caller::unique},
    {"sort", &Caller::sort},
    {"sort.by_key", &Caller::sort},
    {"histogram", &Caller::histogram},
    {"histogram.weighted", &Caller::histogram},
    {"accumulate", &Caller::accumulate},
};

}  // namespace

std::vector<std::string> shown_skeletons() {
  std::vector<std::string> names;
  for (const auto& [name, member] : callers) names.emplace_back(name);
  return names;
}

void rehearse(const ShownCall& call) {
  Caller caller(call);
  for (const auto& [name, member] : callers) {
    if (name == call.skeleton) (caller.*member)();
  }
  caller.finish();
}

}  // namespace ossicle::command

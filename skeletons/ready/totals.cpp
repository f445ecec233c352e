// Ready-made totals. Each is a Reduce or a Scan, with Maps before and after it that are fused in.

#include <ossicle/all_pairs.hpp>
#include <ossicle/detail/viewing.hpp>
#include <ossicle/reduce.hpp>
#include <ossicle/scan.hpp>

#include "common/own_calls.hpp"
#include "function/faults.hpp"
#include "ready/each.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using detail::reading;
using detail::Shape;
using detail::type_of;
using detail::writing;
using detail::ready::Call;
using detail::ready::Over;
using detail::ready::stored_as;
using detail::registry::Opened;
using Kind = Slot::Kind;

Source own(const std::string& text) { return Source(graph::own_source + text).unchecked(); }

/// The bytes of a number; an imaginary part is zero.
std::vector<std::byte> bytes_of(double value, Numeric type) {
  std::vector<std::byte> bytes(stored_as(type).size);
  convert_number(Number::f64, &value, type.number, bytes.data());
  return bytes;
}

/// Empty if the operation has none.
std::vector<std::byte> identity_of(std::string_view name, Numeric type) {
  if (name == "bitwise_and" && type.number != Number::boolean)
    return {stored_as(type).size, std::byte{0xFF}};
  if (name == "multiply" || name.ends_with("_and")) return bytes_of(1, type);
  if (name == "add" || name.ends_with("or")) return bytes_of(0, type);
  return {};
}

class Folder : public Opened<detail::Reduction> {
 public:
  Folder(const Source& source, const Type& type, const std::vector<std::byte>& start,
         bool commutative)
      : Opened(source, type, detail::registry::pointer_to(start),
               ReduceOptions{.commutative = commutative, .associative = true}) {}
  Folder(std::string_view name, Numeric type)
      : Folder(source_for(name, type), stored_as(type), identity_of(name, type), true) {}

  Array fold(Over over, const Argument& input) const {
    if (over == Over::all) return run({&input, 1});
    Array totals(*input.type, Shape::empty(1));
    run_on(over == Over::rows ? detail::Lines::rows : detail::Lines::columns,
           std::array{writing(totals, true)}, {&input, 1});
    return totals;
  }
};

/// A Map of the totals, one or many.
void finish(const AnyMap& map, Over over, const Argument& output, Arguments arguments) {
  over == Over::all ? run_on_scalars(map, output, arguments) : map.run({&output, 1}, arguments);
}

Kind kind_of_totals(Over over) { return over == Over::all ? Kind::scalar : Kind::elements; }

Argument as_operand(const Array& totals, Over over) {
  return over == Over::all ? Argument{Argument::Kind::scalar, &totals.type(), nullptr, &totals}
                           : reading(totals, true);
}

std::size_t length_of(const Shape& shape, Over over) {
  return over == Over::all ? shape.size() : over == Over::rows ? shape.columns : shape.rows;
}

int rank_of(const Argument& input) {
  return input.array != nullptr && input.array->is_unsized() ? 1 : input.shape->rank;
}

/// Does nothing for equal types.
class Conversion {
 public:
  Conversion(Numeric from, Numeric to, Kind kind = Kind::elements)
      : to_(to),
        call_(from == to ? nullptr
                         : &detail::ready::each("convert", std::array{Slot{kind, from, to}}, to)) {}

  /// `room` keeps the converted elements.
  Argument before(const Argument& input, std::optional<Array>& room) const {
    if (call_ == nullptr) return input;
    return reading(room.emplace(result_of(*call_, to_, rank_of(input), {input})), true);
  }

  void after(const Argument& output, Array totals, Over over) const {
    if (call_ == nullptr) {
      *output.target = std::move(totals);
    } else {
      call_->run(output, std::array{as_operand(totals, over)});
    }
  }

 private:
  Numeric to_;
  const Call* call_;
};

class Total final : public Call {
 public:
  Total(std::string_view name, Numeric given, Numeric result, Over over)
      : over_(over),
        widen_(given, widened(result)),
        folder_(name, widened(result)),
        narrow_(widened(result), result, kind_of_totals(over)) {}

  void run(const Argument& output, Arguments operands) const override {
    std::optional<Array> room;
    narrow_.after(output, folder_.fold(over_, widen_.before(operands[0], room)), over_);
  }

 private:
  Over over_;
  Conversion widen_;
  Folder folder_;
  Conversion narrow_;
};

class Mean final : public Call {
 public:
  Mean(Numeric given, Numeric result, Over over)
      : over_(over),
        type_(widened(result)),
        sum_(detail::ready::total("add", given, type_, over)),
        divide_(detail::ready::each(
            "divide",
            std::array{Slot{kind_of_totals(over), type_, type_}, Slot{Kind::value, type_, type_}},
            result)) {}

  void run(const Argument& output, Arguments operands) const override {
    const Array sums = result_of(sum_, type_, 1, {operands[0]});
    const auto count = bytes_of(static_cast<double>(length_of(*operands[0].shape, over_)), type_);
    divide_.run(output, std::array{as_operand(sums, over_), Argument{.value = count.data()}});
  }

 private:
  Over over_;
  Numeric type_;
  const Call& sum_;
  const Call& divide_;
};

/// Adds up the squared distances from the mean. The sum of the distances themselves would be zero
/// but for the mean's rounding, and so corrects for it (Chan, Golub and LeVeque, 1983).
class Variance final : public Call {
 public:
  Variance(Numeric given, Numeric result, Over over)
      : over_(over),
        given_(stored_as(given)),
        centre_{widened(result).number, given.is_complex},
        sums_(detail::registry::interned(
            detail::number_type(centre_.number, given.is_complex ? 4 : 2))),
        mean_(detail::ready::total("mean", given, centre_, over)),
        distances_("Map", distances(given), signature(), MapOptions{}),
        folder_(own(text(sums_.name, " ready_add(", sums_.name, " a, ", sums_.name,
                         " b) { return a + b; }")),
                sums_, std::vector<std::byte>(sums_.size), true),
        finish_("Map", finishing(result), detail::Signature{{&stored_as(result)}, false, {&sums_}},
                MapOptions{}) {}

  void run(const Argument& output, Arguments operands) const override {
    Argument input = operands[0];
    input.type = &given_;
    input.temporary = false;
    const Shape shape = *input.shape;
    Array means = result_of(mean_, centre_, 1, {input}), terms(sums_, Shape::empty(shape.rank));
    const auto repeated = [&] {
      const detail::Viewing all(std::move(means));
      return (over_ == Over::rows ? all.per_row(shape.columns) : all.per_column(shape.rows))
          .as_input();
    };
    distances_.run(std::array{writing(terms, true)},
                   std::array{input, over_ == Over::all ? as_operand(means, over_) : repeated()});
    const Array sums = folder_.fold(over_, reading(terms, true));
    const auto count = static_cast<double>(length_of(shape, over_));
    const double fewer = operands.size() > 1 ? *static_cast<const double*>(operands[1].value) : 0;
    const double divisor = std::max(count - fewer, 0.0);
    finish(finish_, over_, output,
           std::array{reading(sums, true), detail::argument(count), detail::argument(divisor)});
  }

 private:
  detail::Signature signature() const {
    detail::Signature made{{&sums_}, false, {&given_}};
    if (over_ != Over::all) made.inputs.push_back(&stored_as(centre_));
    return made;
  }

  /// The square is in the first lane.
  Source distances(Numeric given) const {
    const std::string& centre = stored_as(centre_).name;
    return own(text(half_conversions, sums_.name, " ready_distance(", given_.name, " x, ", centre,
                    " mean) { const ", centre, " d = ", converted("x", given, centre_),
                    " - mean; return (", sums_.name, ")",
                    given.is_complex ? "(d.x * d.x + d.y * d.y, d, 0); }" : "(d * d, d); }"))
        .entry("ready_distance");
  }

  Source finishing(Numeric result) const {
    const std::string& real = stored_as(widened(result)).name;
    return own(text(half_conversions, stored_as(result).name, " ready_var(", sums_.name, " t, ",
                    real, " n, ", real, " divisor) { const ", real, " rest = t.x - t.y * (t.y / n)",
                    centre_.is_complex ? " - t.z * (t.z / n)" : "",
                    ", v = (isinf(t.x) ? t.x : rest < 0 ? 0 : rest) / divisor; return ",
                    converted("v", widened(result), result), "; }"))
        .entry("ready_var");
  }

  Over over_;
  const Type& given_;
  Numeric centre_;
  const Type& sums_;
  const Call& mean_;
  AnyMap distances_;
  Folder folder_;
  AnyMap finish_;
};

/// The position of the first extreme, or of the first NaN.
class Locator {
 public:
  Locator(bool least, Numeric given, Over over, const Type& place, int rank)
      : over_(over),
        given_(stored_as(given)),
        pair_(pair_of(stored_as(widened(given)), place)),
        declaration_(text("typedef struct { ", stored_as(widened(given)).name, " value; ",
                          place.name, " at; } Located; ")),
        locate_(
            "Zip", locating(given, rank),
            detail::Signature{
                {&pair_}, false, {&given_, rank == 1 ? &type_of<Index>() : &type_of<IndexPoint>()}},
            MapOptions{}),
        folder_(
            own(text(declaration_, "Located ready_", least ? "argmin" : "argmax",
                     "(Located a, Located b) { return !(b.value ", least ? ">=" : "<=", " a.value)",
                     is_floating(given.number) ? " & !isnan(a.value)" : "", " ? b : a; }")),
            pair_, {}, false),
        place_("Map", own(declaration_ + "Index ready_place(Located best) { return best.at; }"),
               detail::Signature{{&type_of<Index>()}, false, {&pair_}}, MapOptions{}) {}

  void run(const Argument& output, Argument input) const {
    const Shape shape = *input.shape;
    input.type = &given_;
    Intermediates made;
    const Argument pairs = made.result(pair_, shape.rank);
    const std::array all{input, made.indices(shape), detail::argument(shape.rows),
                         detail::argument(shape.columns)};
    locate_.run({&pairs, 1}, Arguments(all).first(shape.rank > 1 && over_ == Over::all ? 4 : 2));
    const Array best = folder_.fold(over_, reading(*pairs.array, true));
    finish(place_, over_, output, std::array{reading(best, true)});
  }

 private:
  static const Type& pair_of(const Type& value, const Type& place) {
    const std::size_t wider = std::max(value.size, place.size);
    return detail::registry::interned({Type::Kind::opaque, {}, 1, 2 * wider, wider, "Located", {}});
  }

  Source locating(Numeric given, int rank) const {
    const bool is_flat = rank > 1 && over_ == Over::all;
    const char* at = rank == 1             ? "p"
                     : is_flat             ? "(p.z * rows + p.y) * columns + p.x"
                     : over_ == Over::rows ? "p.x"
                                           : "p.y";
    return own(text(half_conversions, declaration_, "Located ready_locate(", given_.name, " x, ",
                    rank == 1 ? "Index" : "IndexPoint", " p",
                    is_flat ? ", Index rows, Index columns" : "", ") { return (Located){",
                    converted("x", given, widened(given)), ", ", at, "}; }"))
        .entry("ready_locate");
  }

  Over over_;
  const Type& given_;
  const Type& pair_;
  std::string declaration_;
  AnyMap locate_;
  Folder folder_;
  AnyMap place_;
};

class Position final : public Call {
 public:
  Position(bool least, Numeric given, Over over) : least_(least), given_(given), over_(over) {
    if (given.is_complex) throw ArgumentError("complex numbers have no order");
  }

  void run(const Argument& output, Arguments operands) const override {
    const Shape& shape = *operands[0].shape;
    const Type& place = unsigned_for(length_of(shape, over_));
    const int rank = std::min(shape.rank, 2);
    using Key = std::tuple<const Position*, std::size_t, int>;
    remembered<Key, Locator>({this, place.size, rank}, [&] {
      return std::make_unique<Locator>(least_, given_, over_, place, rank);
    }).run(output, operands[0]);
  }

 private:
  bool least_;
  Numeric given_;
  Over over_;
};

class Running final : public Call, Opened<detail::Prefixes> {
 public:
  Running(std::string_view name, Numeric given, Numeric result, Over over)
      : Opened(source_for(name, widened(result)), stored_as(widened(result)), ScanOptions{true}),
        over_(over),
        type_(stored_as(widened(result))),
        widen_(given, widened(result)),
        narrow_(widened(result), result) {}

  void run(const Argument& output, Arguments operands) const override {
    std::optional<Array> room;
    const std::array input{widen_.before(operands[0], room)};
    Array totals(type_, Shape::empty(rank_of(input[0])));
    const std::array outputs{writing(totals, true)};
    over_ == Over::all ? Prefixes::run(outputs, input, nullptr)
                       : run_on_rows(outputs, input, nullptr);
    narrow_.after(output, std::move(totals), Over::rows);
  }

 private:
  Over over_;
  const Type& type_;
  Conversion widen_, narrow_;
};

class Product final : public Call {
 public:
  explicit Product(Numeric type)
      : signature_{{&stored_as(type)}, false, {&stored_as(type), &stored_as(type)}},
        pairs_(Folder("add", type),
               AnyMap("Zip", source_for("multiply", type), signature_, MapOptions{}), signature_) {}

  void run(const Argument& output, Arguments operands) const override {
    pairs_.run({&output, 1}, operands);
  }

 private:
  detail::Signature signature_;
  Opened<detail::Pairing> pairs_;
};

using TotalKey = std::tuple<std::string, Numeric, Numeric, Over>;

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail::ready {

const Call& total(std::string_view name, Numeric given, Numeric result, Over over) {
  return skeletons::remembered<skeletons::TotalKey, Call>(
      {std::string(name), given, result, over}, [&]() -> std::unique_ptr<const Call> {
        if (name == "mean") return std::make_unique<skeletons::Mean>(given, result, over);
        if (name == "var") return std::make_unique<skeletons::Variance>(given, result, over);
        if (name == "argmin" || name == "argmax")
          return std::make_unique<skeletons::Position>(name == "argmin", given, over);
        return std::make_unique<skeletons::Total>(name, given, result, over);
      });
}

const Call& running(std::string_view name, Numeric given, Numeric result, Over over) {
  return skeletons::remembered<skeletons::TotalKey, Call>(
      {std::string(name), given, result, over},
      [&] { return std::make_unique<skeletons::Running>(name, given, result, over); });
}

const Call& product(Numeric type) {
  return skeletons::remembered<Numeric, Call>(
      type, [&] { return std::make_unique<skeletons::Product>(type); });
}

}  // namespace ossicle::detail::ready

#include "npy/header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

#include "support/text.hpp"

namespace ossicle::npy {
namespace {

struct NumberCode {
  const char* code;
  const char* name;
  std::size_t size;
};

/// In the order of `detail::Number`.
constexpr NumberCode numbers[] = {{"b1", "bool", 1},    {"i1", "int8", 1},    {"u1", "uint8", 1},
                                  {"i2", "int16", 2},   {"u2", "uint16", 2},  {"i4", "int32", 4},
                                  {"u4", "uint32", 4},  {"i8", "int64", 8},   {"u8", "uint64", 8},
                                  {"f2", "float16", 2}, {"f4", "float32", 4}, {"f8", "float64", 8}};

constexpr std::size_t largest_size = (std::size_t{1} << 63) - 1;
constexpr std::size_t header_alignment = 64;

std::size_t preamble_of(int version) { return version == 1 ? 10 : preamble_bytes; }

void append_utf8(std::string& to, std::uint32_t code) {
  const int further = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::uint32_t leads[] = {0, 0xC0, 0xE0, 0xF0};
  to += static_cast<char>(leads[further] | code >> 6 * further);
  for (int k = further - 1; k >= 0; --k) to += static_cast<char>(0x80 | (code >> 6 * k & 0x3F));
}

/// From a code such as `<f4`, `|S10` or `<M8[ns]`.
Dtype plain_dtype(std::string_view whole) {
  std::string_view code = whole;
  const char order = code.find_first_of("<>|=") == 0 ? code[0] : '=';
  if (code.starts_with(order)) code.remove_prefix(1);
  const bool big_endian = order == '>' || (order != '<' && std::endian::native == std::endian::big);

  for (std::size_t k = 0; k < std::size(numbers); ++k) {
    if (code == numbers[k].code) return number_dtype(static_cast<detail::Number>(k), big_endian);
  }
  if (code == "c8")
    return {Dtype::Kind::complex, detail::Number::f32, big_endian, 8, "complex64", {}};
  if (code == "c16") {
    return {Dtype::Kind::complex, detail::Number::f64, big_endian, 16, "complex128", {}};
  }
  if (code.starts_with('O')) {
    throw Fault("it holds pickled Python objects. Save an array of numbers, as from `astype`");
  }
  // The others cannot be read, but a record's reader must know how much to skip.
  if (code.find_first_of("SUVMmfc") == 0) {
    std::uint32_t count = 0;
    const char* last = code.data() + code.size();
    const auto [end, error] = std::from_chars(code.data() + 1, last, count);
    const bool is_time = code[0] == 'M' || code[0] == 'm';
    if (error == std::errc() && (end == last || (is_time && *end == '['))) {
      const char* what = is_time                            ? "times "
                         : code[0] == 'S' || code[0] == 'U' ? "text "
                         : code[0] == 'V'                   ? "raw bytes "
                                                            : "long double ";
      return {.size = std::size_t{count} * (code[0] == 'U' ? 4 : 1),
              .name = what + excerpt(whole),
              .fields = {}};
    }
  }
  throw Fault(text("the header is damaged: ", excerpt(whole), " is not a dtype"));
}

/// Reads the Python literal `{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }`.
class Parser {
 public:
  Parser(std::string_view bytes, int version)
      : bytes_(bytes), at_(preamble_of(version)), is_latin1_(version < 3) {}

  Header header() {
    Header result;
    std::set<std::string> missing{"descr", "fortran_order", "shape"};
    sequence("{", "}", [&] {
      const std::string key = string();
      if (missing.erase(key) == 0) fail(text("the key ", excerpt(key), " is unknown or repeated"));
      expect(":");
      if (key == "descr") result.dtype = dtype(0);
      if (key == "fortran_order") result.fortran_order = boolean();
      if (key == "shape") result.shape = shape();
    });
    if (!missing.empty()) fail(text("the key ", excerpt(*missing.begin()), " is missing"));
    skip_spaces();
    if (at_ < bytes_.size()) fail("expected its end");
    return result;
  }

 private:
  [[noreturn]] void fail(const std::string& what) const {
    throw Fault(text("the header is damaged at byte ", at_, ": ", what));
  }

  void skip_spaces() { at_ = std::min(bytes_.find_first_not_of(" \t\r\n", at_), bytes_.size()); }

  bool comes(std::string_view token) {
    skip_spaces();
    return bytes_.substr(at_).starts_with(token);
  }

  bool take(std::string_view token) {
    if (!comes(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(text("expected `", token, '`'));
  }

  template <class Item>
  void sequence(const char* open, const char* close, const Item& item) {
    expect(open);
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

  bool boolean() {
    if (take("True")) return true;
    if (!take("False")) fail("expected `True` or `False`");
    return false;
  }

  Extents shape() {
    Extents extents;
    sequence("(", ")", [&] {
      if (extents.size() == most_axes) throw Fault(text("it has more than ", most_axes, " axes"));
      const auto [end, error] = std::from_chars(bytes_.data() + at_, bytes_.data() + bytes_.size(),
                                                extents.emplace_back());
      if (error != std::errc()) fail("expected a length from 0 to 2^63 - 1");
      at_ = static_cast<std::size_t>(end - bytes_.data());
      take("L");  // from Python 2
    });
    return extents;
  }

  unsigned char letter() {
    if (at_ == bytes_.size()) fail("a string has no end");
    return static_cast<unsigned char>(bytes_[at_++]);
  }

  std::uint32_t escaped() {
    const unsigned char kind = letter();
    const std::size_t simple = std::string_view("\\'\"nrt").find(static_cast<char>(kind));
    if (simple != std::string_view::npos) return "\\'\"\n\r\t"[simple];
    const std::size_t length = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
    const std::string_view digits = bytes_.substr(at_, length);
    std::uint32_t code = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
    if (length == 0 || static_cast<std::size_t>(end - digits.data()) != length || code > 0x10FFFF) {
      fail("a string has an unknown escape");
    }
    at_ += length;
    return code;
  }

  std::string string() {
    take("u");  // from Python 2
    if (!comes("'") && !comes("\"")) fail("expected a string");
    const unsigned char quote = letter();
    std::string result;
    for (unsigned char next = letter(); next != quote; next = letter()) {
      if (next == '\\' || is_latin1_) {
        append_utf8(result, next == '\\' ? escaped() : next);
      } else {
        result += static_cast<char>(next);
      }
    }
    return result;
  }

  /// `('name', dtype)` or `('name', dtype, shape)`, where the name may be `('title', 'name')`.
  Field field(int depth) {
    Field result;
    expect("(");
    if (comes("(")) {
      sequence("(", ")", [&] { result.name = string(); });
    } else {
      result.name = string();
    }
    expect(",");
    result.type = dtype(depth);
    if (take(",") && comes("(")) {
      result.shape = shape();
      take(",");
    }
    expect(")");
    return result;
  }

  Dtype dtype(int depth) {
    if (!comes("[")) return plain_dtype(string());
    if (depth == deepest_nesting) {
      throw Fault(text("its records are nested more than ", deepest_nesting, " deep"));
    }
    Dtype record{.kind = Dtype::Kind::record, .name = "structured", .fields = {}};
    std::set<std::string> names;
    sequence("[", "]", [&] {
      Field& next = record.fields.emplace_back(field(depth + 1));
      if (!next.name.empty() && !names.insert(next.name).second) {
        fail(text("the field ", excerpt(next.name), " is repeated"));
      }
      next.offset = record.size;
      record.size += data_bytes(next.type, next.shape);
      if (record.size > largest_size) throw Fault("a record has more than 2^63 - 1 bytes");
    });
    return record;
  }

  std::string_view bytes_;
  std::size_t at_;
  bool is_latin1_;
};

std::string descr(const Dtype& dtype) {
  if (dtype.kind == Dtype::Kind::number) {
    const char order = dtype.size == 1 ? '|' : dtype.big_endian ? '>' : '<';
    return text('\'', order, numbers[static_cast<int>(dtype.number)].code, '\'');
  }
  std::vector<std::string> fields;
  fields.reserve(dtype.fields.size());
  for (const Field& field : dtype.fields) {
    fields.push_back(text("('", field.name, "', ", descr(field.type),
                          field.shape.empty() ? "" : ", " + shape_text(field.shape), ')'));
  }
  return text('[', join(fields, ", "), ']');
}

[[noreturn]] void refuse_other_format(std::string_view bytes) {
  if (bytes.empty()) throw Fault("the file is empty");
  if (bytes.starts_with("PK")) {
    throw Fault("it is a zip archive, such as an .npz file. Unzip it to get the .npy files");
  }
  if (bytes.starts_with("\x1F\x8B")) throw Fault("it is compressed with gzip. Unpack it first");
  throw Fault("it is not a .npy file, as `numpy.save` writes them");
}

}  // namespace

std::size_t data_offset(std::string_view bytes) {
  if (bytes.empty() || !magic.starts_with(bytes.substr(0, magic.size()))) {
    refuse_other_format(bytes);
  }
  if (bytes.size() < preamble_bytes) throw Fault("it is cut off in the header");
  const auto byte = [&](std::size_t at) {
    return std::size_t{static_cast<std::uint8_t>(bytes[at])};
  };
  if (byte(6) < 1 || byte(6) > 3 || byte(7) != 0) {
    throw Fault(text("its format version is ", byte(6), '.', byte(7),
                     ", but only 1.0, 2.0 and 3.0 are known"));
  }
  const std::size_t preamble = preamble_of(bytes[6]);
  std::size_t length = 0;
  for (std::size_t at = preamble - 1; at >= 8; --at) length = length << 8 | byte(at);
  if (length > most_header_bytes) {
    throw Fault(text("its header claims ", length, " bytes; the limit is ", most_header_bytes));
  }
  return preamble + length;
}

Header parse_header(std::string_view bytes) {
  const std::size_t end = data_offset(bytes);
  if (bytes.size() < end) throw Fault("it is cut off in the header");
  Header header = Parser(bytes.substr(0, end), bytes[6]).header();
  data_bytes(header.dtype, header.shape);
  return header;
}

std::size_t data_bytes(const Dtype& dtype, const Extents& shape) {
  std::size_t most = std::max<std::size_t>(dtype.size, 1);
  for (const std::size_t extent : shape) {
    if (__builtin_mul_overflow(most, std::max<std::size_t>(extent, 1), &most) ||
        most > largest_size) {
      throw Fault(text("the shape ", shape_text(shape), " would take more than 2^63 - 1 bytes"));
    }
  }
  return dtype.size == 0 || std::ranges::count(shape, 0U) > 0 ? 0 : most;
}

std::string format_header(const Header& header, int version) {
  if (version < 0 || version > 3) throw Fault(text("there is no format version ", version));
  std::string literal = text("{'descr': ", descr(header.dtype),
                             ", 'fortran_order': ", header.fortran_order ? "True" : "False",
                             ", 'shape': ", shape_text(header.shape), ", }");
  const bool is_ascii = std::ranges::none_of(literal, [](char c) { return (c & 0x80) != 0; });
  const int least = !is_ascii ? 3 : literal.size() + header_alignment > 0xFFFF ? 2 : 1;
  if (version == 0) version = least;
  if (version < least) throw Fault(text("the struct's member names need format version ", least));

  const std::size_t preamble = preamble_of(version);
  literal.append(header_alignment - 1 - (preamble + literal.size()) % header_alignment, ' ');
  literal += '\n';
  std::string bytes = text(magic, static_cast<char>(version), '\0');
  for (std::size_t rest = literal.size(); bytes.size() < preamble; rest >>= 8) {
    bytes += static_cast<char>(rest & 0xFF);
  }
  return bytes + literal;
}

Dtype number_dtype(detail::Number number, bool big_endian) {
  const NumberCode& known = numbers[static_cast<int>(number)];
  return {Dtype::Kind::number, number, big_endian, known.size, known.name, {}};
}

std::string shape_text(const Extents& shape) {
  std::string inner;
  for (const std::size_t extent : shape) inner += text(inner.empty() ? "" : ", ", extent);
  return text('(', inner, shape.size() == 1 ? ",)" : ")");
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > longest ? shown + "..." : shown;
}

std::string excerpt(std::string_view text) { return '`' + printable(text) + '`'; }

}  // namespace ossicle::npy

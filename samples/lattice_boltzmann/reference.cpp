#include "reference.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <set>
#include <stdexcept>

#include "common/text.hpp"
#include "common/values.hpp"

namespace flow {
namespace {

using Fields = std::vector<std::string>;

/// How the table's lines are laid out.
struct Header {
  std::string_view separators;
  /// The places of `re`, `line`, `position` and `velocity`.
  std::array<std::size_t, 4> columns;
  std::size_t width;
};

Fields fields_of(std::string line, std::string_view separators) {
  for (char& letter : line)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  // `split` would drop an empty first field with the blanks before it.
  if (separators == "\t") std::ranges::replace(line, '\t', ';');
  Fields fields = samples::split(line, separators == "\t" ? ";" : separators);
  for (std::string& field : fields) field = samples::trimmed(field);
  return fields;
}

std::optional<Header> as_header(const std::string& line) {
  for (const std::string_view separators : {",", ";", "\t", "|", " "}) {
    const Fields fields = fields_of(line, separators);
    const auto find = [&](const char* name) -> std::size_t {
      return std::ranges::find(fields, name) - fields.begin();
    };
    const Header header{
        separators, {find("re"), find("line"), find("position"), find("velocity")}, fields.size()};
    if (std::ranges::max(header.columns) < fields.size()) return header;
  }
  return std::nullopt;
}

/// Takes a decimal comma and a typographer's minus too.
double number_in(const std::string& field, const char* column) {
  std::string plain = field;
  std::ranges::replace(plain, ',', '.');
  if (constexpr std::string_view minus = "\xe2\x88\x92"; plain.starts_with(minus))
    plain.replace(0, minus.size(), "-");
  try {
    double number = 0;
    samples::values::read(plain, number, 0);
    return number;
  } catch (const samples::values::Wanted&) {
    throw std::runtime_error(std::string(column) + " is '" + field + "', which is not a number");
  }
}

std::pair<double, Measurement> read_row(Fields fields, const Header& header) {
  if (fields.size() > header.width) throw std::runtime_error("it has more fields than the header");
  fields.resize(header.width);
  const auto [re, line, position, velocity] = header.columns;
  const bool vertical = fields[line] == "u_vertical";
  if (!vertical && fields[line] != "v_horizontal")
    throw std::runtime_error("line is '" + fields[line] + "', not u_vertical or v_horizontal");
  const Measurement row{vertical, number_in(fields[position], "position"),
                        number_in(fields[velocity], "velocity")};
  if (row.position < 0 || row.position > 1)
    throw std::runtime_error("position is " + fields[position] + ", but must be from 0 to 1");
  return {number_in(fields[re], "re"), row};
}

}  // namespace

std::vector<Measurement> read_reference(const std::string& path, double reynolds) {
  const std::string whole = samples::read_text(path);
  std::optional<Header> header;
  std::vector<Measurement> rows;
  std::set<double> numbers;
  std::size_t number = 0;
  for (std::string_view text = whole; !text.empty();) {
    const std::string line(samples::take_line(text));
    ++number;
    if (samples::trimmed(line).starts_with('#')) continue;
    if (const std::optional<Header> found = as_header(line)) {
      header = found;
    } else if (const Fields fields = header ? fields_of(line, header->separators) : Fields();
               !fields.empty()) {
      try {
        const auto [re, row] = read_row(fields, *header);
        numbers.insert(re);
        if (re == reynolds) rows.push_back(row);
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(path + ", line " + std::to_string(number) + ": " + error.what());
      }
    }
  }
  if (!header)
    throw std::runtime_error(path + ": no line names the columns re, line, position and velocity");
  if (numbers.empty()) throw std::runtime_error(path + ": there are no rows");
  if (rows.empty()) {
    throw std::runtime_error(path + ": no row has re = " + samples::values::show(reynolds) +
                             ". Set --reynolds to one of " + samples::values::show(numbers));
  }
  return rows;
}

double measure(const Snapshot& cavity, double lid_speed, const Measurement& place) {
  const std::size_t size = cavity.extents[1] - 2, planes = cavity.extents[2];
  // The centre line lies in a row of cells, or between two.
  const auto on_line = [&](std::size_t k) {
    if (k == 0 || k > size) return place.vertical && k > size ? 1.0 : 0.0;
    double sum = 0;
    for (const std::size_t z : {(planes - 1) / 2, planes / 2}) {
      for (const std::size_t middle : {(size + 1) / 2, size / 2 + 1})
        sum += place.vertical ? cavity.at(middle, k, z).y : cavity.at(k, middle, z).z;
    }
    return sum / 4 / lid_speed;
  };
  // The walls lie half a cell outside the first and the last cell.
  const auto position_of = [&](std::size_t k) {
    return std::clamp((static_cast<double>(k) - 0.5) / static_cast<double>(size), 0.0, 1.0);
  };
  const auto below =
      static_cast<std::size_t>(std::lround(place.position * static_cast<double>(size)));
  return std::lerp(
      on_line(below), on_line(below + 1),
      (place.position - position_of(below)) / (position_of(below + 1) - position_of(below)));
}

}  // namespace flow

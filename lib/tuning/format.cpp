#include "tuning/format.hpp"

#include <algorithm>
#include <cmath>

#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>
#include <boost/json/value.hpp>
#include <ossicle/error.hpp>

#include "rewriter/encoding.hpp"
#include "support/text.hpp"

namespace ossicle::tuning {
namespace {

namespace json = boost::json;

constexpr std::size_t format_version = 1;

std::optional<std::size_t> whole_number(const json::value& value) {
  // Some programs write 256 as 256.0.
  const double number = value.is_number() ? value.to_number<double>() : -1;
  if (number < 0 || number > 1e15 || number != std::floor(number)) return std::nullopt;
  return static_cast<std::size_t>(number);
}

std::string syntax_error(std::string_view source, std::size_t at, const json::error_code& error) {
  if (source.find('\0') != std::string_view::npos) {
    return "it has zero bytes, so it is not UTF-8, or UTF-16 with a byte order mark";
  }
  if (error == json::error::incomplete) return "it ends in the middle of its JSON";
  const std::string_view rest = source.substr(std::min(at, source.size()));
  const bool foreign = !rest.empty() && static_cast<unsigned char>(rest[0]) >= 0x80;
  return text("line ", 1 + std::ranges::count(source.substr(0, at), '\n'), " is not JSON (",
              foreign                 ? "a typographic character, or text that is not UTF-8"
              : rest.starts_with('/') ? "it has no comments"
                                      : error.message(),
              ')');
}

json::object document_of(std::string_view bytes) {
  const std::string source = rewriter::decode_text(bytes);
  if (source.find_first_not_of(" \t\r\n") == std::string::npos) {
    return {{"version", format_version}, {"devices", json::array()}};
  }
  json::parse_options options;
  options.allow_trailing_commas = true;
  json::stream_parser parser({}, options);
  json::error_code error;
  const std::size_t parsed = parser.write(source.data(), source.size(), error);
  if (!error) parser.finish(error);
  if (error) throw Error(syntax_error(source, parsed, error));

  json::value document = parser.release();
  const json::value* given =
      document.is_object() ? document.get_object().if_contains("version") : nullptr;
  const std::size_t version = given != nullptr ? whole_number(*given).value_or(0) : 0;
  if (version == 0) throw Error("it is not a tuning file, since it has no \"version\" number");
  if (version > format_version) {
    throw Error(text("it has format version ", version,
                     ", and this release of Ossicle reads up to version ", format_version));
  }
  return std::move(document.get_object());
}

Entry entry_of(const json::value& given, std::size_t number) {
  const auto member = [&](const char* name, json::kind kind) -> const json::value& {
    const json::value* found = given.is_object() ? given.get_object().if_contains(name) : nullptr;
    if (found != nullptr && found->kind() == kind) return *found;
    throw Error(text("device ", number, " needs \"", name, "\", ",
                     kind == json::kind::string ? "a string" : "an object"));
  };
  const auto string = [&](const char* name) {
    const json::string& found = member(name, json::kind::string).get_string();
    return std::string(found.data(), found.size());
  };
  Entry entry{{string("name"), string("platform")}, {}};
  const std::string kernels = string("kernels");
  if (kernels != "cpu" && kernels != "gpu") {
    throw Error(text("\"kernels\" of device ", number, " must be \"cpu\" or \"gpu\""));
  }
  entry.key.kernels = kernels == "gpu" ? DeviceKind::gpu : DeviceKind::cpu;
  for (const json::key_value_pair& pair : member("values", json::kind::object).get_object()) {
    entry.values.push_back({{pair.key().data(), pair.key().size()},
                            whole_number(pair.value()),
                            json::serialize(pair.value())});
  }
  return entry;
}

std::vector<Entry> entries_of(const json::object& document) {
  const json::value* devices = document.if_contains("devices");
  if (devices == nullptr || !devices->is_array()) throw Error("it has no list of \"devices\"");
  std::vector<Entry> entries;
  std::map<Key, std::size_t> numbers;
  for (const json::value& device : devices->get_array()) {
    entries.push_back(entry_of(device, entries.size() + 1));
    const auto [earlier, is_new] = numbers.emplace(entries.back().key, entries.size());
    if (!is_new) {
      throw Error(text("devices ", earlier->second, " and ", entries.size(), " are the same"));
    }
  }
  return entries;
}

/// One member a line, for people to edit and compare.
std::string laid_out(const json::value& value, const std::string& indent) {
  const std::string inner = indent + "  ";
  std::vector<std::string> lines;
  if (const json::object* object = value.if_object()) {
    for (const json::key_value_pair& pair : *object) {
      lines.push_back(text(json::serialize(pair.key()), ": ", laid_out(pair.value(), inner)));
    }
  } else if (const json::array* array = value.if_array()) {
    for (const json::value& element : *array) lines.push_back(laid_out(element, inner));
  }
  if (lines.empty()) {
    const std::optional<std::size_t> number = whole_number(value);
    return number ? text(*number) : json::serialize(value);
  }
  const char* brackets = value.is_object() ? "{}" : "[]";
  return text(brackets[0], '\n', inner, join(lines, ",\n" + inner), '\n', indent, brackets[1]);
}

}  // namespace

std::vector<Entry> parse(std::string_view bytes) { return entries_of(document_of(bytes)); }

std::string with_values(std::string_view bytes, const Key& key, const std::string& skeleton,
                        const detail::TuningValues& values) {
  json::object document = document_of(bytes);
  const std::vector<Entry> entries = entries_of(document);
  const auto found = std::ranges::find(entries, key, &Entry::key);
  json::array& devices = document["devices"].get_array();
  if (found == entries.end()) {
    devices.emplace_back(json::object{{"name", key.device},
                                      {"platform", key.platform},
                                      {"kernels", key.kernels == DeviceKind::gpu ? "gpu" : "cpu"},
                                      {"values", json::object()}});
  }
  json::value* entry = devices.begin() + (found - entries.begin());
  json::object& stored = entry->get_object()["values"].get_object();
  json::object kept;
  for (const json::key_value_pair& pair : stored) {
    if (!skeleton.empty() && !pair.key().starts_with(skeleton + '.')) kept.insert(pair);
  }
  for (const auto& [name, value] : values) kept[name] = value;
  stored = std::move(kept);
  if (stored.empty()) devices.erase(entry);
  return laid_out(json::value(std::move(document)), "") + '\n';
}

}  // namespace ossicle::tuning

#include "checkpoint.hpp"

#include <array>
#include <bit>
#include <boost/json.hpp>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "common/files.hpp"
#include "common/values.hpp"

namespace flow {
namespace {

namespace json = boost::json;
using samples::values::show;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view opening = R"({"lattice Boltzmann checkpoint":)";
constexpr int version = 1;

std::string exactly(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

std::string checksum_of(const Mask& mask) {
  boost::crc_32_type crc;
  crc.process_bytes(mask.solid.data(), mask.solid.size());
  return "the checksum " + std::to_string(crc.checksum());
}

/// All that decides the bits of the next step, as the user knows it.
json::object flow_of(const Job& job) {
  const Scene& scene = job.scene;
  return {{"--scene", scene_names.at(scene.kind)},
          {"--lattice", job.lattice.name},
          {"--precision", job.doubles ? "double" : "float"},
          {"the grid", show(scene.extents())},
          {"--obstacles with", scene.mask ? checksum_of(*scene.mask) : "no file"},
          {"--inflow", scene.parabola ? "parabola" : "uniform"},
          {"--length", exactly(scene.length())},
          {"--reynolds", exactly(scene.reynolds)},
          {"--speed", exactly(scene.speed)}};
}

}  // namespace

CheckpointWriter::CheckpointWriter(const Job& job, const History& history,
                                   const ossicle::Outputs::Sink& sink)
    : sink_(sink) {
  json::array frames;
  for (const auto& [name, step] : history.frames)
    frames.push_back(json::object{{"name", name}, {"step", step}});
  const json::object header{{"lattice Boltzmann checkpoint", version},
                            {"flow", flow_of(job)},
                            {"step", history.step},
                            {"frames", frames},
                            {"forces", history.forces}};
  const std::string line = serialize(header) + '\n';
  write(std::as_bytes(std::span(line)));
}

void CheckpointWriter::write(std::span<const std::byte> bytes) {
  crc_.process_bytes(bytes.data(), bytes.size());
  sink_(bytes);
}

void CheckpointWriter::finish() {
  sink_(std::bit_cast<std::array<std::byte, 4>>(std::uint32_t{crc_.checksum()}));
}

CheckpointReader::CheckpointReader(const Job& job)
    : path_(job.resume), file_(path_, std::ios::binary) {
  if (!file_) refuse(std::strerror(errno));
  if (std::error_code ignored; !std::filesystem::equivalent(path_, job.checkpoint, ignored)) {
    samples::outputs().protect(path_);
  }
  std::string line(opening.size(), 0), rest;
  file_.read(line.data(), std::ssize(line));
  if (line != opening) refuse("it is not a checkpoint");
  std::getline(file_, rest);
  line += rest + '\n';
  crc_.process_bytes(line.data(), line.size());
  if (!rest.starts_with(std::to_string(version) + ',') && file_.good())
    refuse("it is from a later release");

  std::string difference;
  try {
    json::parse_options options;
    options.allow_invalid_utf8 = true;  // a file's name can be any bytes
    const json::value header = json::parse(line, {}, options);
    for (const auto& [key, own] : flow_of(job)) {
      const json::string& saved = header.at("flow").at(key).as_string();
      if (saved == own.as_string() || !difference.empty()) continue;
      difference.append(key)
          .append(" ")
          .append(saved)
          .append(", but this run has ")
          .append(own.as_string());
    }
    history_.step = header.at("step").to_number<std::size_t>();
    for (const json::value& frame : header.at("frames").as_array()) {
      history_.frames.push_back(
          {std::string(frame.at("name").as_string()), frame.at("step").to_number<std::size_t>()});
    }
    history_.forces = header.at("forces").as_string();
  } catch (const std::exception&) {
    refuse("it is cut off or damaged");
  }
  if (!difference.empty()) refuse("it was made with " + difference);
  if (history_.step > job.steps) {
    refuse("it is at step " + show(history_.step) + ", beyond the " + show(job.steps) +
           " of --steps, which count from the start");
  }
}

void CheckpointReader::read(std::span<std::byte> bytes) {
  if (!file_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    refuse("it is cut off");
  crc_.process_bytes(bytes.data(), bytes.size());
}

void CheckpointReader::finish() {
  const std::uint32_t expected = crc_.checksum();
  std::array<std::byte, 4> saved{};
  read(saved);
  if (std::bit_cast<std::uint32_t>(saved) != expected) refuse("it is damaged");
}

void CheckpointReader::refuse(const std::string& why) const {
  throw std::runtime_error("cannot resume from " + path_ + ": " + why);
}

}  // namespace flow

#include "records.hpp"

#include <algorithm>
#include <boost/json.hpp>
#include <cstdio>
#include <filesystem>

#include "common/files.hpp"
#include "common/image.hpp"
#include "common/ranks.hpp"
#include "common/values.hpp"

namespace flow {
namespace {

using samples::values::show;

void write_text(const std::string& path, const std::string& text) {
  samples::outputs().write(path, [&](const auto& sink) { sink(std::as_bytes(std::span(text))); });
}

std::string without_folder(const std::string& path) {
  return std::filesystem::path(path).filename();
}

}  // namespace

double coefficient(const Scene& scene, double force) {
  return 2 * force / (scene.speed * scene.speed * scene.frontal_area());
}

Records::Records(const Job& job, History history)
    : job_(job),
      history_(std::move(history)),
      earlier_frames_(history_.frames.size()),
      // A wake swings once while the stream goes about five lengths.
      between_forces_(static_cast<std::size_t>(
          std::clamp(job.scene.length() / job.scene.speed / 8, 1.0, 1e12))) {
  while (next_frame_ <= job.frames && step_of(next_frame_) <= step()) ++next_frame_;
  if (!samples::is_first_rank()) return;
  for (std::size_t n = 1; n <= earlier_frames_; ++n) {
    const std::string path = path_of(n, ".vtk");
    std::string& name = history_.frames[n - 1].name;
    if (name != without_folder(path) || !std::filesystem::exists(path)) name.clear();
  }
  for (std::size_t n = 1; n + next_frame_ <= job.frames + 1; ++n) {
    samples::plan_png(path_of(earlier_frames_ + n, ".png"));
    if (job.series) plan_vtk(path_of(earlier_frames_ + n, ".vtk"));
  }
  if (job.series) samples::outputs().plan(job.output + ".series", {"an index", {".series"}});
  if (!job.forces.empty()) samples::outputs().plan(job.forces, {"a CSV file", {".csv", ".txt"}});
}

std::size_t Records::step_of(std::size_t frame) const {
  return job_.steps / job_.frames * frame + job_.steps % job_.frames * frame / job_.frames;
}

std::string Records::path_of(std::size_t number, const char* extension) const {
  std::string digits = show(number);
  digits.insert(
      0, std::max({show(job_.frames).size(), digits.size(), std::size_t{4}}) - digits.size(), '0');
  return job_.output.substr(0, job_.output.rfind('.')) + '-' + digits + extension;
}

std::size_t Records::steps_to_go() const {
  const std::size_t most =
      (next_frame_ <= job_.frames ? step_of(next_frame_) : job_.steps) - step();
  return job_.forces.empty() ? most : std::min(most, between_forces_ - step() % between_forces_);
}

bool Records::wants_frame() const {
  return next_frame_ <= job_.frames && step_of(next_frame_) == step();
}

void Records::add_frame(const Snapshot* snapshot) {
  ++next_frame_;
  const std::size_t number = history_.frames.size() + 1;
  history_.frames.push_back({job_.series ? without_folder(path_of(number, ".vtk")) : "", step()});
  if (snapshot == nullptr) return;
  write_picture(path_of(number, ".png"), *snapshot, job_.brightest());
  if (job_.series) write_vtk(path_of(number, ".vtk"), *snapshot);
}

bool Records::wants_force() const { return !job_.forces.empty() && step() % between_forces_ == 0; }

void Records::add_force(const ossicle::float4& force) {
  history_.forces += show(step());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    history_.forces += ',' + show(force[axis]) + ',' + show(coefficient(job_.scene, force[axis]));
  }
  history_.forces += '\n';
}

void Records::write() const {
  if (!samples::is_first_rank()) return;
  if (!job_.forces.empty()) {
    write_text(job_.forces,
               "step,drag,drag_coefficient,lift,lift_coefficient,side,side_coefficient\n" +
                   history_.forces);
  }
  if (!job_.series) return;
  boost::json::array files;
  for (const auto& [name, time] : history_.frames) {
    if (!name.empty()) files.push_back(boost::json::object{{"name", name}, {"time", time}});
  }
  write_text(
      job_.output + ".series",
      serialize(boost::json::object{{"file-series-version", "1.0"}, {"files", files}}) + '\n');
}

void Records::print_names() const {
  if (history_.frames.size() > earlier_frames_) {
    std::printf("wrote %s to %s\n", path_of(earlier_frames_ + 1, ".png").c_str(),
                path_of(history_.frames.size(), ".png").c_str());
  }
  if (job_.series) std::printf("wrote %s.series, which ParaView opens\n", job_.output.c_str());
  if (!job_.forces.empty()) std::printf("wrote %s\n", job_.forces.c_str());
}

}  // namespace flow

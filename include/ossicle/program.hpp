#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <ossicle/detail/argument.hpp>
#include <ossicle/error.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {
namespace detail {

/// One number for each dimension, or none at all.
struct Axes {
  std::size_t count = 0;
  std::array<std::int64_t, 3> at{};
};

template <class... N>
concept AxisList = sizeof
...(N) >= 1 && sizeof...(N) <= 3 && (std::integral<N> && ...);

template <class... N>
Axes axes(N... numbers) {
  return {sizeof...(N), {static_cast<std::int64_t>(numbers)...}};
}

}  // namespace detail

/// The work-items of a launch, in one to three dimensions, with dimension 0 first:
///
///   NDRange{columns, rows}.group(16, 16).offset(1, 1)
class NDRange {
 public:
  template <class... N>
    requires detail::AxisList<N...>
  NDRange(N... sizes) : size_(detail::axes(sizes...)) {}

  /// The same range in work-groups of this size, which must divide it. The default is the kernel's
  /// `reqd_work_group_size`, else the driver's choice.
  template <class... N>
    requires detail::AxisList<N...>
  [[nodiscard]] NDRange group(N... sizes) const {
    return {size_, detail::axes(sizes...), offset_};
  }

  /// The same range, with `get_global_id` counting from here.
  template <class... N>
    requires detail::AxisList<N...>
  [[nodiscard]] NDRange offset(N... firsts) const {
    return {size_, group_, detail::axes(firsts...)};
  }

 private:
  friend class Kernel;

  NDRange(detail::Axes size, detail::Axes group, detail::Axes offset)
      : size_(size), group_(group), offset_(offset) {}

  detail::Axes size_, group_, offset_;
};

/// A hand-written kernel, from `Program::kernel`. Like a skeleton it is immutable and cheap to
/// copy, and any number of threads may call it. It may outlive its Program.
class OSSICLE_API Kernel : private Skeleton {
 public:
  /// Launches it and returns at once. The arguments are those that a skeleton takes as extras, by
  /// position or from `arg`. It runs on one device, unless a container is distributed in blocks.
  template <class... Given>
  void operator()(const NDRange& range, Given&&... given) const {
    std::array all{detail::Argument{}, detail::argument(std::forward<Given>(given))...};
    run(range, all);
  }

  using Skeleton::facts;

 private:
  friend class Program;
  using Skeleton::Skeleton;

  /// The first argument is a place for the range.
  void run(const NDRange& range, std::span<detail::Argument> arguments) const;
};

/// What a Program may be given after its source.
struct ProgramOptions {
  /// Where `Source::named` and `#include` look.
  std::vector<std::string> folders = {};
  /// OpenCL build options, separated by spaces, as for `Source::options`.
  std::string options = {};
};

/// Hand-written OpenCL C 1.2 kernels. The sources are compiled as one, in order, and each one's
/// defines, options, include folders and structs count for all. Constructing one checks them and
/// touches no device; a kernel is built at its first launch. Copies share everything.
class OSSICLE_API Program {
 public:
  explicit Program(const Source& source, const ProgramOptions& options = {})
      : Program(std::vector{source}, options) {}
  Program(std::initializer_list<Source> sources, const ProgramOptions& options = {})
      : Program(std::vector(sources), options) {}
  explicit Program(const std::vector<Source>& sources, const ProgramOptions& options = {});

  // Moving copies, so that no Program is ever without its sources.
  Program(const Program&) = default;
  Program& operator=(const Program&) = default;
  ~Program() = default;

  /// Throws ArgumentError, which lists the known names.
  Kernel kernel(const std::string& name) const;
  /// In the order of their definitions.
  const std::vector<std::string>& kernel_names() const;

  /// Compiles every kernel for a device of the current context, and returns the compilers' errors,
  /// warnings and remarks.
  std::string build_log(std::size_t device = 0) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace ossicle

#include <ossicle/snippet.hpp>

#include <cstring>
#include <set>

#include <ossicle/context.hpp>

#include "common/each.hpp"
#include "rewriter/wrapping.hpp"
#include "runtime/process.hpp"
#include "schedule/submit.hpp"
#include "snippet/wrapper.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace skeletons {
namespace {

using detail::Argument;
using Part = Feed::Part;

/// The snippet with one set of `HAS_` macros.
class Version {
 public:
  Version(Origin origin, std::string write_back)
      : origin_(std::move(origin)),
        write_back_(std::move(write_back)),
        passes_(passes_for(graph::MacroTable::current().typical())) {}

  /// Finds the parameters that only these devices' code uses.
  void meet(const runtime::DeviceSet& devices) {
    const auto is_unused = [](const Slot& slot) {
      return !slot.used && slot.form != Slot::Form::result;
    };
    const auto has_unused = [&](const Pass& pass) {
      return std::ranges::any_of(pass.slots, is_unused);
    };
    if (!passes_[0].depends_on_device || std::ranges::none_of(passes_, has_unused)) return;
    for (std::size_t d = 0; d < devices.size(); ++d) {
      rewriter::Macros macros = graph::MacroTable::current().of(devices[d]);
      if (met_.contains(macros)) continue;
      const std::vector<Pass> there = passes_for(macros);
      if (!std::ranges::equal(passes_, there, have_same_slots)) {
        there[0].refuse("its functions and their parameters must not depend on the device");
      }
      for (std::size_t p = 0; p < passes_.size(); ++p) {
        for (std::size_t k = 0; k < there[p].slots.size(); ++k) {
          passes_[p].slots[k].used |= there[p].slots[k].used;
        }
      }
      met_.insert(std::move(macros));
    }
  }

  const Origin& origin() const { return origin_; }
  std::span<const Pass> passes() const { return passes_; }

  Wrapper& wrapper(const Pass& pass, const Layout& layout) {
    for (Known& known : wrappers_) {
      if (known.pass == &pass && known.layout == layout) return known.wrapper;
    }
    return wrappers_.emplace_back(Known{&pass, layout, wrap(origin_, pass, layout)}).wrapper;
  }

 private:
  struct Known {
    const Pass* pass;
    Layout layout;
    Wrapper wrapper;
  };

  static bool have_same_slots(const Pass& a, const Pass& b) {
    return std::ranges::equal(a.slots, b.slots, {}, &Slot::name, &Slot::name);
  }

  std::vector<Pass> passes_for(const rewriter::Macros& device) {
    Source source = origin_.source;
    source.wrap(std::make_shared<rewriter::Wrapping>(rewriter::Wrapping{
        [&](const std::string& name) { return library_items(name, origin_.precision, {}); }}));
    const std::string further = write_back_.empty() ? "write_back" : write_back_;
    std::vector<Pass> passes;
    for (const auto& outline :
         rewriter::outline(source, further, !write_back_.empty(), device, origin_.included)) {
      passes.emplace_back(outline, origin_.over, origin_.precision);
    }
    return passes;
  }

  Origin origin_;
  std::string write_back_;
  std::vector<Pass> passes_;
  std::set<rewriter::Macros> met_;
  std::list<Known> wrappers_;
};

/// One pass with its arguments, as a call of a Zip.
class Run {
 public:
  Run(Version& version, const Pass& pass, Matcher& matcher)
      : pass_(pass),
        matcher_(matcher),
        matches_(matcher.match(pass)),
        wrapper_(version.wrapper(pass, layout())),
        function_(*wrapper_.function) {
    // What it writes must be known for every device.
    const auto devices = devices_of(Context::current());
    for (std::size_t d = 0; d < devices->size(); ++d) function_.on((*devices)[d]);

    for (const std::size_t slot : wrapper_.outputs) outputs_.push_back(written(slot));
    for (const Feed& feed : wrapper_.feeds) arguments_.push_back(argument(feed));
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  /// Throws what `run` would before it launches anything.
  void check() const {
    graph::together(graph::Talks::if_needed, [&] { bind(); });
  }

  void run() const {
    graph::together(graph::Talks::if_needed, [&] {
      graph::Call call = bind();
      for (const Match* match : written_) match->contents->will_write(*match->elements);
      graph::submit(graph::make_recycled<EachNode>(std::move(call)), outputs());
    });
  }

 private:
  Layout layout() const {
    Layout layout{matcher_.shape().rank > 1, {}};
    for (const Match& match : matches_) layout.uses.push_back(match.use);
    return layout;
  }

  detail::Arguments outputs() const { return {outputs_.data(), outputs_.size()}; }

  graph::Call bind() const {
    return graph::bind(wrapper_.function, outputs(), {arguments_.data(), arguments_.size()},
                       function_.signature().inputs.size(), 0);
  }

  Argument written(std::size_t slot) {
    const Match& match = matches_[slot];
    if (!match.contents->is_writable()) {
      pass_.refuse(introduce(pass_.slots[slot]) + "and may be written, but its container is const");
    }
    written_.push_back(&match);
    return detail::writing(const_cast<Array&>(*match.elements));
  }

  /// A snippet's indices count over all devices, so a block must not hide the other parts.
  static Argument whole(Argument argument) {
    static const auto* const unchosen = new detail::Placement;
    if (combiner_of(argument.placement->distribution) == nullptr) argument.placement = unchosen;
    return argument;
  }

  static Argument value(const Type& type, const void* bytes) {
    return {.kind = Argument::Kind::value, .type = &type, .value = bytes};
  }

  Argument block() {
    std::vector<ulong16> words(divide_up(wrapper_.block_bytes, sizeof(ulong16)));
    for (const auto& [feed, offset] : wrapper_.in_block) {
      const Argument given = argument(feed);
      std::memcpy(reinterpret_cast<std::byte*>(words.data()) + offset, given.value,
                  given.type->size);
    }
    renew(wrapper_.block, Contents(std::move(words)));
    return detail::reading(wrapper_.block->current());
  }

  Argument argument(const Feed& feed) {
    if (feed.part == Part::block) return block();
    const detail::Shape& shape = matcher_.shape();
    if (feed.part == Part::indices) {
      return {.kind = Argument::Kind::indices,
              .type = function_.signature().inputs[0],
              .shape = &shape,
              .placement = &matcher_.placement()};
    }
    const Match& match = matches_[feed.slot];
    switch (feed.part) {
      case Part::extents:
        extents_ = {shape.rows, shape.columns};
        return value(built_in(Number::i64, 2), extents_.data());
      case Part::value:
        return value(*match.type, match.value.data());
      case Part::sizes:
        return value(built_in(Number::i64, 4), match.sizes.data());
      case Part::detail:
        return value(built_in(Number::i64), &match.detail);
      case Part::details:
        return whole(detail::reading(*match.details));
      default:
        if (match.use.role == Use::Role::element) return detail::reading(*match.elements);
        const bool writes = function_.common().parameters[arguments_.size()].written;
        return whole(writes ? written(feed.slot) : detail::reading(*match.elements));
    }
  }

  const Pass& pass_;
  const Matcher& matcher_;
  Matches matches_;
  Wrapper& wrapper_;
  const graph::Function& function_;
  SmallVector<Argument, 4> outputs_;
  SmallVector<Argument, 16> arguments_;
  SmallVector<const Match*, 4> written_;
  std::array<std::uint64_t, 2> extents_ = {};
};

}  // namespace
}  // namespace skeletons

/// Which optional bindings are present decides what the source says. Needs the Lock once shared.
class Snippet::Versions {
 public:
  Versions(const skeletons::Origin& origin, std::string write_back)
      : write_back_(std::move(write_back)) {
    plain_ = &versions_.try_emplace("", origin, write_back_).first->second;
  }

  skeletons::Version& version_for(const Bindings& bindings) {
    std::string macros;
    for (const auto& [name, binding] : bindings.all()) {
      if (entry_of(binding).optional && binding.present()) macros += text("-DHAS_", name, ' ');
    }
    if (const auto known = versions_.find(macros); known != versions_.end()) return known->second;
    skeletons::Origin origin = plain_->origin();
    origin.source.options(macros);
    return versions_.try_emplace(macros, std::move(origin), write_back_).first->second;
  }

  std::vector<std::string> included_files() const {
    std::set<std::string> paths;
    for (const auto& [macros, version] : versions_) {
      for (const auto& [path, contents] : version.origin().included) paths.insert(path);
    }
    return {paths.begin(), paths.end()};
  }

 private:
  std::string write_back_;
  std::map<std::string, skeletons::Version> versions_;
  const skeletons::Version* plain_;
};

Snippet::Snippet(const Source& source, std::string over, SnippetOptions options) {
  if (!skeletons::is_valid(options.precision)) {
    throw ArgumentError("a snippet's precision is 16, 32 or 64 bits");
  }
  versions_ = std::make_shared<Versions>(
      skeletons::Origin{source.found(), std::move(over), options.precision},
      std::move(options.write_back));
}

std::vector<std::string> Snippet::included_files() const {
  const runtime::Lock lock;
  return versions_->included_files();
}

void Snippet::operator()(Bindings& bindings) const {
  using skeletons::Run;
  const runtime::Lock lock;
  skeletons::Version& version = versions_->version_for(bindings);
  version.meet(*devices_of(Context::current()));
  const auto passes = version.passes();
  skeletons::Matcher matcher(bindings, passes, version.origin().over, version.origin().precision);
  const Run first(version, passes[0], matcher);
  if (passes.size() == 1) return first.run();

  const Run second(version, passes[1], matcher);
  second.check();
  first.run();
  second.run();
}

}  // namespace ossicle

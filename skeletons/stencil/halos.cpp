#include "stencil/halos.hpp"

#include "support/log.hpp"

namespace ossicle::skeletons {
namespace {

std::vector<graph::Request> foreign_reads(const graph::Shape& shape, std::span<const Piece> pieces,
                                          Range held) {
  storage::RangeSet reads;
  for (const Piece& piece : pieces) {
    const Range range{piece.reads.begin * shape.slab_size(), piece.reads.end * shape.slab_size()};
    reads.add(intersection(range, {0, shape.size()}));
    if (range.end > shape.size()) reads.add({0, range.end - shape.size()});
  }
  reads.remove(held);
  std::vector<graph::Request> requests;
  for (const Range& range : reads) requests.push_back({range, range.begin});
  return requests;
}

}  // namespace

Halos::Halos(const graph::Call& call, std::span<const Piece> pieces, std::size_t fields,
             std::size_t passes)
    : fields_(call.inputs.data(), fields),
      held_(call.share_of(call.shape)->own),
      routes_(*call.ranks, held_, foreign_reads(call.shape, pieces, held_)),
      passes_left_(passes) {
  for (const graph::Operand& field : fields_)
    scratch_bytes_ += routes_.element_count() * field.type->size;
  scratch_ = std::make_unique_for_overwrite<std::byte[]>(scratch_bytes_);
  for (std::size_t k = fields; k < call.inputs.size(); ++k) {
    graph::Value* input = call.inputs[k].value.get();
    const auto earlier = std::span(call.inputs.data(), k);
    if (input->is_spread() &&
        std::ranges::count(earlier, call.inputs[k].value, &graph::Operand::value) == 0) {
      routes_.load({input, held_}, input);
    }
  }
  call.ranks->agree();
  routes_.deliver();
}

Halos::~Halos() {
  try {
    while (passes_left_ > 0) {
      routes_.unload();
      std::span<std::byte> scratch(scratch_.get(), scratch_bytes_);
      for (const graph::Operand& field : fields_)
        scratch = routes_.load_nothing(field.type->size, scratch);
      deliver();
    }
  } catch (const std::exception& error) {
    log("after a failed Stencil: ", error.what());
  }
}

void Halos::load(std::span<const graph::Operand> inputs) {
  for (const graph::Operand& field : inputs.first(fields_.size())) {
    routes_.load({field.value.get(), held_}, field.value.get());
  }
}

void Halos::deliver() {
  if (passes_left_ == 0) return;
  --passes_left_;
  routes_.deliver();
}

}  // namespace ossicle::skeletons

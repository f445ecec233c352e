#include <ossicle/npy.hpp>

#include "npy/input.hpp"
#include "npy/mapping.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

using npy::Fault;

/// Small enough to stay in the cache while it is rearranged.
constexpr std::size_t piece_bytes = std::size_t{1} << 18;

template <class Work>
auto naming_file(const char* verb, const std::string& path, const Work& work) {
  try {
    return work();
  } catch (const Fault& fault) {
    throw ArgumentError(text("cannot ", verb, ' ', path, ": ", fault.what()));
  } catch (const std::system_error& error) {
    throw ArgumentError(text("cannot ", verb, ' ', path, ": ", error.code().message()));
  }
}

/// Calls `visit(buffer, first_item)` for each piece of a file's data.
template <class Visit>
void in_pieces(const npy::Header& header, const Visit& visit) {
  const std::size_t item = header.dtype.size;
  const std::size_t total = npy::data_bytes(header.dtype, header.shape);
  std::vector<std::byte> buffer(std::min(total, std::max(piece_bytes / item * item, item)));
  for (std::size_t done = 0; done < total; done += buffer.size()) {
    visit(std::span(buffer).first(std::min(buffer.size(), total - done)), done / item);
  }
}

detail::Shape container_shape(const npy::Header& header, npy::Extents extents,
                              const detail::Type& type, int rank) {
  if (std::ssize(extents) != rank) {
    constexpr const char* containers[] = {"Scalar", "Vector", "Matrix", "Volume"};
    const std::size_t axes = rank + header.shape.size() - extents.size();
    throw Fault(text("its shape is ", npy::shape_text(header.shape), ", but a ",
                     containers[std::min(rank, 3)], '<', type.name, "> needs ", axes,
                     axes == 1 ? " axis" : " axes"));
  }
  for (; extents.size() > 3; extents.erase(extents.begin())) extents[1] *= extents[0];
  extents.insert(extents.begin(), 3 - extents.size(), 1);
  return {std::clamp(rank, 1, 3), extents[0], extents[1], extents[2]};
}

}  // namespace

struct NpyFile::Contents {
  template <class... From>
  explicit Contents(std::string name, From&&... from)
      : path(std::move(name)),
        input(std::forward<From>(from)...),
        offset(npy::data_offset(input.text_at(0, npy::preamble_bytes))),
        header(npy::parse_header(input.text_at(0, std::max(offset, npy::preamble_bytes)))),
        bytes(npy::data_bytes(header.dtype, header.shape)) {
    const std::string claim =
        text("the shape ", npy::shape_text(header.shape), " takes ", count_of(bytes, "byte"));
    const std::size_t found = input.size_up_to(offset + bytes) - offset;
    if (found < bytes) throw Fault(text("it is cut off: ", claim, ", and it has only ", found));
    // Several calls of `numpy.save` may share a file. Anything else means a wrong shape or dtype.
    const std::string rest = input.text_at(offset + bytes, npy::magic.size());
    if (!rest.empty() && rest != npy::magic) {
      throw Fault(text("it is damaged: ", claim, ", and it has more"));
    }
  }

  std::string path;
  npy::Input input;
  std::size_t offset;
  npy::Header header;
  std::size_t bytes;
};

NpyFile::NpyFile(const std::string& path)
    : contents_(naming_file("read", path, [&] { return std::make_shared<Contents>(path, path); })) {
}

NpyFile::NpyFile(const std::string& name, std::string bytes)
    : contents_(naming_file("read", name, [&] {
        return std::make_shared<Contents>(name, std::in_place, std::move(bytes));
      })) {}

std::string NpyFile::dtype() const { return contents_->header.dtype.name; }

const std::vector<std::size_t>& NpyFile::shape() const { return contents_->header.shape; }

bool NpyFile::fortran_order() const { return contents_->header.fortran_order; }

std::optional<detail::Number> NpyFile::number() const {
  const npy::Dtype& dtype = contents_->header.dtype;
  if (dtype.kind != npy::Dtype::Kind::number) return std::nullopt;
  return dtype.number;
}

int NpyFile::rank_as(const detail::Type& type) const {
  return naming_file("read", contents_->path, [&] {
    return static_cast<int>(npy::Mapping(contents_->header, type).shape().size());
  });
}

detail::Array NpyFile::read_array(const detail::Type& type, int rank,
                                  NpyReadOptions options) const {
  const Contents& file = *contents_;
  return naming_file("read", file.path, [&] {
    const npy::Mapping mapping(file.header, type);
    const detail::Shape shape = container_shape(file.header, mapping.shape(), type, rank);
    if (!options.convert && !mapping.difference().empty()) {
      throw NpyTypeError(text("cannot read ", file.path, ": ", mapping.difference()));
    }
    if (options.mapped && file.bytes > 0 && mapping.is_identity() &&
        file.offset % type.alignment == 0) {
      if (const std::shared_ptr<std::byte> all = file.input.map(file.offset + file.bytes)) {
        return detail::Array(type, shape, {all.get() + file.offset, all});
      }
    }
    detail::Array array(type, shape);
    if (file.bytes == 0) return array;
    std::byte* elements = array.write();
    if (mapping.is_identity()) {
      file.input.read(file.offset, {elements, file.bytes});
      return array;
    }
    std::fill_n(elements, shape.size() * type.size, std::byte{});  // for the padding
    in_pieces(file.header, [&](std::span<std::byte> items, std::size_t first) {
      file.input.read(file.offset + first * file.header.dtype.size, items);
      mapping.unpack(items, first, elements);
    });
    return array;
  });
}

void detail::encode_npy(const std::string& name, const Array& array,
                        const std::vector<std::size_t>& extents, NpyWriteOptions options,
                        const std::function<void(std::span<const std::byte>)>& sink) {
  naming_file("write", name, [&] {
    const npy::Header header = npy::header_for(
        array.type(), extents, options.byte_order == std::endian::big, options.fortran_order);
    const npy::Mapping mapping(header, array.type());
    const std::string start = npy::format_header(header, options.version);
    const std::byte* elements = array.read();

    sink(std::as_bytes(std::span(start)));
    if (mapping.is_identity()) return sink({elements, npy::data_bytes(header.dtype, header.shape)});
    in_pieces(header, [&](std::span<std::byte> items, std::size_t first) {
      mapping.pack(items, first, elements);
      sink(items);
    });
  });
}

void detail::write_npy(const std::string& path, const Array& array, int rank,
                       NpyWriteOptions options) {
  naming_file("write", path, [&] {
    if (const std::string format = format_in_name(path); !format.empty() && format != ".npy") {
      throw Fault(text("it would be in NumPy's .npy format, but its name says ", format,
                       "; end the name in .npy"));
    }
    npy::Extents extents{array.shape().planes, array.shape().rows, array.shape().columns};
    extents.erase(extents.begin(), extents.end() - rank);
    // Opened only once the elements are there, since computing them may take long or fail.
    std::optional<OutputFile> output;
    encode_npy(path, array, extents, options, [&](std::span<const std::byte> bytes) {
      (output ? *output : output.emplace(path)).write(bytes);
    });
    output->commit();
  });
}

}  // namespace ossicle

#include "tiff_input.hpp"

#include <algorithm>
#include <stdexcept>
#include <thread>

#include "common/files.hpp"

namespace laminography {
namespace {

ossicle::Matrix<float> read_pages(const std::vector<Page>& pages, Mender& mender, std::size_t first,
                                  std::size_t count, Rows rows) {
  const std::size_t columns = pages[0].columns;
  ossicle::Matrix<float> batch(count * rows.count, columns, ossicle::unfilled);
  float* const pixels = batch.write().data();
  const auto read_one = [&](std::size_t i) {
    const Page& page = pages[first + i];
    const auto read = [&](Rows part, float* to) { read_page(page, part, to); };
    if (mender.read(first + i, rows, pixels + i * rows.count * columns, read)) return;
    throw std::runtime_error(
        "cannot use " + page.path + ": no pixel of " + page.name() +
        (mender.fields().flat.empty() ? " is a finite number" : " is brighter than the dark"));
  };
  const std::size_t threads =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, count);
  std::vector<std::future<void>> readers(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    readers[thread] = std::async(std::launch::async, [&, thread] {
      for (std::size_t i = thread; i < count; i += threads) read_one(i);
    });
  }
  for (std::future<void>& reader : readers) reader.get();
  return batch;
}

}  // namespace

TiffInput::TiffInput(const Files& files) {
  for (const std::string& path : files) {
    samples::outputs().protect(path);
    list_pages(path, *pages_);
  }
  correct_with({});
}

const Fields& TiffInput::correct_with(Fields fields) {
  mender_ =
      std::make_shared<Mender>(pages_->size(), first().rows, first().columns, std::move(fields));
  return mender_->fields();
}

Projections TiffInput::pictures() const {
  return {pages_->size(), first().rows, first().columns,
          [pages = pages_, mender = mender_](std::size_t first, std::size_t count, Rows rows) {
            return std::async(std::launch::async,
                              [=] { return read_pages(*pages, *mender, first, count, rows); });
          }};
}

}  // namespace laminography

#include "input.hpp"

#include <algorithm>
#include <stdexcept>
#include <thread>

namespace laminography {
namespace {

ossicle::Matrix<float> read_batch(const Pictures& pictures, Mender& mender, std::size_t first,
                                  std::size_t count, Rows rows) {
  const std::size_t columns = pictures[0].columns;
  ossicle::Matrix<float> batch(count * rows.count, columns, ossicle::unfilled);
  float* const pixels = batch.write().data();
  const auto read_one = [&](std::size_t i) {
    const Picture& picture = pictures[first + i];
    if (mender.read(first + i, rows, pixels + i * rows.count * columns, picture.read)) return;
    throw std::runtime_error(
        "cannot use " + picture.path + ": no pixel of " + picture.name +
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

Input::Input(Pictures pictures) : pictures_(std::make_shared<Pictures>(std::move(pictures))) {
  correct_with({});
}

const Fields& Input::correct_with(Fields fields) {
  mender_ =
      std::make_shared<Mender>(pictures_->size(), first().rows, first().columns, std::move(fields));
  return mender_->fields();
}

Projections Input::pictures() const {
  return {pictures_->size(), first().rows, first().columns,
          [all = pictures_, mender = mender_](std::size_t first, std::size_t count, Rows rows) {
            return std::async(std::launch::async,
                              [=] { return read_batch(*all, *mender, first, count, rows); });
          }};
}

}  // namespace laminography

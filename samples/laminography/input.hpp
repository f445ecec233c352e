#pragma once

#include <memory>

#include "mending.hpp"
#include "picture.hpp"
#include "projections.hpp"

namespace laminography {

/// Reads pictures of one size on several threads, and mends them.
class Input {
 public:
  /// There is at least one. It reads no pixels yet.
  explicit Input(Pictures pictures);

  const Picture& first() const { return pictures_->front(); }

  /// Mends the pictures for correction with these, and returns the fields to correct them with.
  const Fields& correct_with(Fields fields);
  /// Mended floats.
  Projections pictures() const;
  std::size_t mended() const { return mender_->mended(); }

 private:
  std::shared_ptr<const Pictures> pictures_;
  std::shared_ptr<Mender> mender_;
};

}  // namespace laminography

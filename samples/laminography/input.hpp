#pragma once

#include <memory>
#include <vector>

#include "mending.hpp"
#include "projections.hpp"
#include "series.hpp"
#include "tiff_pages.hpp"

namespace laminography {

/// All pages of some TIFF files. No output of the program can replace these.
class TiffInput {
 public:
  /// Checks the pages, and reads no pixels yet.
  explicit TiffInput(const Files& files);

  const Page& first() const { return pages_->front(); }

  /// Mends the pictures for correction with these, and returns the fields to correct them with.
  const Fields& correct_with(Fields fields);
  /// Mended floats.
  Projections pictures() const;
  std::size_t mended() const { return mender_->mended(); }

 private:
  std::shared_ptr<std::vector<Page>> pages_ = std::make_shared<std::vector<Page>>();
  std::shared_ptr<Mender> mender_;
};

}  // namespace laminography

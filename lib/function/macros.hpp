#pragma once

#include <memory>

#include "rewriter/module.hpp"
#include "runtime/device.hpp"

namespace ossicle::graph {

/// The facts and quirks of devices that sources see as macros: Ossicle's rows, then the user's. A
/// copy keeps the rows that it has, so a skeleton's meaning never changes.
class MacroTable {
 public:
  struct UserRows;

  static MacroTable current();

  /// Both include the driver's own macros.
  rewriter::Macros of(const runtime::Device& device) const;
  /// For construction, when there is no device yet.
  rewriter::Macros typical() const;

 private:
  rewriter::Macros complete(rewriter::Macros macros, const DeviceInfo& info,
                            const runtime::Traits& traits, std::size_t index) const;

  std::shared_ptr<const UserRows> user_rows_;
};

/// A device of the current context. Throws ArgumentError if there is no such one.
runtime::Device& current_device(std::size_t index);

}  // namespace ossicle::graph

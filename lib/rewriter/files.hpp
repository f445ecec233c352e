#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "rewriter/module.hpp"

namespace ossicle::rewriter {

/// The files that a parse sees: `given` and the embedded sources from memory, and others from disk,
/// which are decoded and kept in `included`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> file_system(const Files& given, Files& included);

}  // namespace ossicle::rewriter

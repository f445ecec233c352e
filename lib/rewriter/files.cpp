#include "rewriter/files.hpp"

#include "rewriter/encoding.hpp"
#include "support/embedded.hpp"
#include "support/limits.hpp"

namespace ossicle::rewriter {
namespace {

namespace vfs = llvm::vfs;

class SourceFiles final : public vfs::ProxyFileSystem {
 public:
  SourceFiles(const Files& given, Files& included)
      : ProxyFileSystem(vfs::getRealFileSystem()), included_(&included) {
    const auto folder = getUnderlyingFS().getCurrentWorkingDirectory();
    // NOLINTNEXTLINE(bugprone-unused-return-value): a file system in memory takes any folder.
    memory_.setCurrentWorkingDirectory(folder ? *folder : "/");
    for (const auto& [path, text] : given) add(path, text);
    for (const auto& [path, text] : included) add(path, text);
    for (const auto& [name, bytes] : embedded_sources()) {
      if (bytes) add(std::string(embedded_folder) + '/' + name, decode_text(*bytes));
    }
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    load(path.str());
    const auto found = memory_.status(path);
    return found ? found : ProxyFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    load(path.str());
    return memory_.openFileForRead(path);
  }

 private:
  void add(const std::string& path, const std::string& text) {
    // In a last line that has no end, Clang finds each column by searching back to its beginning.
    const bool needs_end = !text.ends_with('\n') && text.size() < limits::source_bytes;
    memory_.addFile(path, 0,
                    llvm::MemoryBuffer::getMemBufferCopy(needs_end ? text + '\n' : text, path));
  }

  void load(const std::string& path) {
    if (memory_.status(path)) return;
    const auto found = ProxyFileSystem::status(path);
    if (!found || !found->isRegularFile()) return;
    // A stand-in that is just too large gets the same refusal, at the #include.
    if (found->getSize() > limits::source_bytes)
      return add(path, std::string(limits::source_bytes + 1, ' '));
    if (const auto bytes = getUnderlyingFS().getBufferForFile(path)) {
      add(path, (*included_)[path] = decode_text((*bytes)->getBuffer()));
    }
  }

  vfs::InMemoryFileSystem memory_;
  Files* included_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> file_system(const Files& given, Files& included) {
  return llvm::makeIntrusiveRefCnt<SourceFiles>(given, included);
}

}  // namespace ossicle::rewriter

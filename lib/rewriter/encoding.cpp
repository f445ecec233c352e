#include "rewriter/encoding.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

namespace ossicle::rewriter {

std::string decode_text(std::string_view bytes) {
  const llvm::ArrayRef<char> all(bytes.data(), bytes.size());
  std::string text;
  if (llvm::hasUTF16ByteOrderMark(all) && llvm::convertUTF16ToUTF8String(all, text)) return text;
  return std::string(bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes);
}

}  // namespace ossicle::rewriter

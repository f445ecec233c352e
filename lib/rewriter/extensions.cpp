#include "rewriter/extensions.hpp"

#include <algorithm>

#include "embedded/intel_subgroups_cl.hpp"
#include "embedded/opencl_c_base_h.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {

std::string system_header(const std::vector<std::string>& tested_macros) {
  std::string header(embedded::opencl_c_base_h);
  for (const std::string& macro :
       split("__SPIR __SPIR__ __SPIR64 __SPIR64__ __llvm__ __clang__ __clang_major__ "
             "__clang_minor__ __clang_patchlevel__ __clang_version__ __VERSION__",
             " ")) {
    header += text("\n#undef ", macro);
  }
  header += '\n';
  if (std::ranges::count(tested_macros, "cl_intel_subgroups") > 0) {
    header += embedded::intel_subgroups_cl;
  }
  return header;
}

bool lacks_functions(const std::string& extension) {
  constexpr std::string_view beginnings[] = {"cl_amd_media_ops",
                                             "cl_amd_popcnt",
                                             "cl_ext_float_atomics",
                                             "cl_intel_bfloat16",
                                             "cl_intel_device_side_avc",
                                             "cl_intel_media_block_io",
                                             "cl_intel_sigmoid",
                                             "cl_intel_split_work_group_barrier",
                                             "cl_intel_subgroup_",
                                             "cl_intel_subgroups_",
                                             "cl_khr_extended_async_copies",
                                             "cl_khr_async_work_group_copy_fence",
                                             "cl_khr_integer_dot_product",
                                             "cl_khr_kernel_clock",
                                             "cl_khr_subgroup_named_barrier",
                                             "cl_khr_work_group_uniform_arithmetic"};
  return std::ranges::any_of(beginnings,
                             [&](std::string_view name) { return extension.starts_with(name); });
}

}  // namespace ossicle::rewriter

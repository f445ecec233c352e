#pragma once

#include <string>
#include <string_view>

// NumPy's .npz archives. Both functions return the bytes of a .npy file, and throw an error that
// names the archive.
namespace ossicle::command {

/// The array of that name in a file. The name may be empty if there is only one.
std::string array_in(const std::string& path, const std::string& name);

/// The same from an archive in memory, which messages call `title`.
std::string only_array_of(const std::string& title, std::string_view archive);

}  // namespace ossicle::command

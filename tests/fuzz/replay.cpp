// Gives a target the files of its corpus. A name that begins with `good` must be accepted, and any
// other refused.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "targets.hpp"

int main(int count, char** arguments) try {
  if (count != 2) throw std::invalid_argument("Usage: ossicle-test-replay CORPUS/TARGET");
  const std::filesystem::path folder = arguments[1];
  const fuzz::Target target = fuzz::target_named(folder.filename().string());
  int status = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = file.path().filename().string();
    std::cout << name << std::flush;
    std::ostringstream bytes;
    bytes << std::ifstream(file.path(), std::ios::binary).rdbuf();
    const bool accepted = target(bytes.view());
    const bool as_named = accepted == name.starts_with("good");
    std::cout << (accepted ? ": accepted" : ": refused") << (as_named ? "\n" : ", wrongly\n");
    if (!as_named) status = 1;
  }
  return status;
} catch (const std::exception& error) {
  std::cerr << '\n' << error.what() << '\n';
  return 1;
}

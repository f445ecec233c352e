#pragma once

#include <string>

#include <ossicle/bindings.hpp>
#include <ossicle/source.hpp>

/// No picture can then replace the file, or one that it includes with these bindings.
ossicle::Source read_snippet(const std::string& path, const ossicle::Bindings& table);

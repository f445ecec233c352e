#pragma once

/// Marks what the shared library exports. Everything else in it, Clang included, is hidden.
#define OSSICLE_API __attribute__((visibility("default")))

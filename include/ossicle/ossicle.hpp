#pragma once

#include <ossicle/arguments.hpp>
#include <ossicle/context.hpp>
#include <ossicle/distribution.hpp>
#include <ossicle/error.hpp>
#include <ossicle/index.hpp>
#include <ossicle/map.hpp>
#include <ossicle/matrix.hpp>
#include <ossicle/reduce.hpp>
#include <ossicle/scalar.hpp>
#include <ossicle/scan.hpp>
#include <ossicle/source.hpp>
#include <ossicle/struct.hpp>
#include <ossicle/vector.hpp>
#include <ossicle/vector_types.hpp>
#include <ossicle/volume.hpp>
#include <ossicle/zip.hpp>

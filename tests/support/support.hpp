#pragma once

// The one header that a test file includes. It is precompiled.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <numeric>
#include <sstream>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>
#include <ossicle/ossicle.hpp>

#include "support/checks.hpp"
#include "support/data.hpp"
#include "support/files.hpp"
#include "support/fixtures.hpp"
#include "support/functions.hpp"
#include "support/process.hpp"
#include "support/threads.hpp"

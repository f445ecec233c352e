#pragma once

// What SkelCL's containers bring in, so that programs use it without including it.

#include <chrono>
#include <cmath>
#include <complex>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <numeric>

#include <pvsutil/Assert.h>
#include <pvsutil/Logger.h>

// Compiled in, so that the library needs no Boost at run time.
#include <boost/json/src.hpp>

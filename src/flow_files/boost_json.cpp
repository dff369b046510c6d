// Boost.JSON's own code, compiled once; Debian's headers are enough for that.
#include <boost/json/src.hpp>

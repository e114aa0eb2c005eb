#define BOOST_TEST_MODULE plimsoll
#include <boost/test/unit_test.hpp>

#include "api/version.hpp"

namespace plimsoll::api {

std::string_view release() { return PLIMSOLL_VERSION; }

}  // namespace plimsoll::api

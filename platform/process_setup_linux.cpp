#include "platform/process_setup_linux.hpp"

#include <sys/resource.h>

namespace plimsoll::platform {

void set_up_process() {
  // The usual soft limit of 1,024 is there for select(), which nothing here calls.
  rlimit descriptors{};
  if (::getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &descriptors);
  }
}

}  // namespace plimsoll::platform

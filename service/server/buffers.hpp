#pragma once

#include <string>

namespace plimsoll::service {

// Empties a buffer. A small one keeps its memory for the next request; a large one gives it back,
// so that an idle connection stays light whatever it once carried.
inline void recycle(std::string& buffer) {
  constexpr std::size_t kept_capacity = 512;
  buffer.clear();
  if (buffer.capacity() > kept_capacity) buffer.shrink_to_fit();
}

}  // namespace plimsoll::service

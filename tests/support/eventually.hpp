#pragma once

#include <chrono>
#include <thread>

namespace plimsoll::tests {

// Whether `holds` comes true within a time that is ample on a loaded machine.
template <class Condition>
bool eventually(const Condition& holds) {
  for (int tries = 0; tries < 2000 && !holds(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return holds();
}

}  // namespace plimsoll::tests

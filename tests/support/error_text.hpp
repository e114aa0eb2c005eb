#pragma once

#include <stdexcept>
#include <string>

namespace plimsoll::tests {

// The text of the std::runtime_error that `action` throws, or "no error".
template <class Action>
std::string error_text(const Action& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace plimsoll::tests

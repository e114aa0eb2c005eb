#pragma once

#include <functional>
#include <string>
#include <vector>

namespace plimsoll::service {

// Runs the command in the arguments that follow the program's name, and returns the exit status.
// If the command is to serve, `on_serving` is called once connections are accepted.
int run_program(const std::vector<std::string>& arguments, const std::function<void()>& on_serving);

}  // namespace plimsoll::service

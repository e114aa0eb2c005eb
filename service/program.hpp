#pragma once

#include <string>
#include <vector>

namespace plimsoll::service {

// Runs the command in the arguments that follow the program's name, and returns the exit status.
int run_program(const std::vector<std::string>& arguments);

}  // namespace plimsoll::service

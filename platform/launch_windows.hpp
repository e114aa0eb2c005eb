#pragma once

#include <functional>
#include <string>
#include <vector>

namespace plimsoll::platform {

struct Launchable {
  // Takes UTF-8 arguments and what to call once it serves, and returns the exit status.
  std::function<int(const std::vector<std::string>&, const std::function<void()>&)> run;
  // Called from another thread, to have `run` finish its work and return.
  std::function<void()> stop;
};

// Runs `program` as a service if the service control manager started this process, and otherwise
// on the console. Takes wmain's arguments and returns its result.
int launch(const Launchable& program, int argc, wchar_t** argv);

}  // namespace plimsoll::platform

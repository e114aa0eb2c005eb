#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/documents/document.hpp"

namespace plimsoll::machine {

inline constexpr std::size_t most_faults = 1000;

// A way in which requests are to go wrong.
struct Fault {
  // Which requests.
  std::string route = "/";  // and every path below it
  std::optional<std::uint64_t> first;
  SteadyTime start = SteadyTime::min();
  SteadyTime stop = SteadyTime::max();

  // What happens to them.
  Duration delay{};
  std::optional<unsigned> status;
  bool drop = false;
  bool cut = false;
};

// A list of faults, or one by itself. Their times count from `origin`. Throws DocumentError.
std::vector<Fault> read_faults(const DocumentNode& node, SteadyTime origin);

}  // namespace plimsoll::machine

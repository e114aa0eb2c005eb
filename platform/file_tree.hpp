#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "platform/root.hpp"

namespace plimsoll::platform {

// Where this process finds the machine's `path`, once its links are followed as that machine would
// follow them. Root::locate lets an absolute link, such as /var/run -> /run, lead out of the root.
std::string locate_through_links(const Root& root, std::string_view path);

struct TreeSize {
  std::uint64_t bytes = 0;  // allocated, as du counts them
  std::uint64_t inodes = 0;
};

// Adds up a file, or a folder and all below it, without following a link or entering another
// filesystem. What cannot be read, or lies over 64 folders deep, is left out. `proceed` is called
// for each entry, and can pace or cancel the walk.
Result<TreeSize> measure_tree(const std::string& path, const std::function<bool()>& proceed);

}  // namespace plimsoll::platform

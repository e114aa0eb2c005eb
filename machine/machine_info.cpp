#include "machine/machine_info.hpp"

#include "machine/paths.hpp"

namespace plimsoll::machine {

const Filesystem* filesystem_holding(const MachineInfo& machine, std::string_view path) {
  if (!machine.filesystems) return nullptr;
  const Filesystem* holder = nullptr;
  std::size_t longest = 0;
  for (const Filesystem& filesystem : *machine.filesystems) {
    for (const std::string& mountpoint : filesystem.mountpoints) {
      if (mountpoint.size() > longest && is_within(path, mountpoint)) {
        holder = &filesystem;
        longest = mountpoint.size();
      }
    }
  }
  return holder;
}

}  // namespace plimsoll::machine

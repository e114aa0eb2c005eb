#pragma once

#include <memory>
#include <vector>

#include "machine/providers/provider.hpp"
#include "platform/root.hpp"

namespace plimsoll::machine {

struct MeasuredFilesystem {
  Filesystem filesystem;
  DeviceNumber number;
  std::uint64_t used = 0;
  std::uint64_t available = 0;  // to an ordinary user
  std::optional<std::uint64_t> inodes_free;
};

struct MeasuredFilesystems {
  std::vector<MeasuredFilesystem> filesystems;
  Problems problems;
};

// Follows the mounts under a root and measures them aside, so that one that hangs costs only its
// own entry. Safe to use from any thread.
class FilesystemMonitor {
 public:
  explicit FilesystemMonitor(platform::Root root);
  ~FilesystemMonitor();

  // Never null. Only the first call waits, and briefly, for the mounts to answer. From then on they
  // are measured each second; those on servers, and tmpfs and overlays by the hundred, in turns.
  std::shared_ptr<const MeasuredFilesystems> latest();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace plimsoll::machine

#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "machine/runtimes/description.hpp"
#include "machine/runtimes/runtimes.hpp"

namespace plimsoll::machine {

// One container runtime. Its methods may block, and throw std::runtime_error when it fails.
class Runtime {
 public:
  virtual ~Runtime() = default;

  // As Identity::runtime.
  virtual std::string name() const = 0;

  // Whether the node shows a sign of it. This one only looks at a few paths.
  virtual bool seems_present() const = 0;

  // Finds the runtime and checks that it answers. Nothing below is called until it has.
  virtual RuntimeStatus probe(const std::stop_token& stop) = 0;

  // Nothing if the container is not this runtime's.
  virtual std::optional<Description> describe(const std::string& cgroup, Duration patience,
                                              const std::stop_token& stop) = 0;

  // Pending while the runtime has yet to notice the end.
  virtual RuntimeEnding ending(const std::string& cgroup, const std::stop_token& stop) = 0;

  // False for a runtime whose containers stay as they were started.
  virtual bool containers_change() const = 0;

  // Blocks for as long as the runtime tells which containers change, on a thread other than the
  // rest. `changed` gets a container's id, and first an empty one, since any may have changed.
  virtual void follow(const std::function<void(std::string_view)>& /*changed*/,
                      const std::stop_token& /*stop*/) {}
};

}  // namespace plimsoll::machine

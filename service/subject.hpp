#pragma once

#include "machine/host.hpp"
#include "service/options.hpp"

namespace plimsoll::service {

// What a command reports on.
class Subject {
 public:
  explicit Subject(const Options& options) : host_(options.host) {}

  const machine::Clock& clock() const { return system_clock_; }
  machine::ProviderChain providers() { return host_.providers(); }
  std::unique_ptr<machine::UsageSource> usage() { return host_.usage(system_clock_); }

  // Reads the machine once.
  machine::Machine describe() { return providers().describe(clock().now().wall); }

 private:
  platform::SystemClock system_clock_;
  machine::Host host_;
};

machine::KubeletSettings kubelet_settings(const Options& options, const machine::Machine& machine);

}  // namespace plimsoll::service

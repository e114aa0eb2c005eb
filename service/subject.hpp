#pragma once

#include <optional>

#include "machine/host.hpp"
#include "machine/scenario/stage.hpp"
#include "service/options.hpp"

namespace plimsoll::service {

// What a command reports on: this host, or a scenario.
class Subject {
 public:
  explicit Subject(const Options& options);

  const machine::Clock& clock() const { return stage_ ? stage_->clock() : system_clock_; }
  machine::ProviderChain providers() { return stage_ ? stage_->providers() : host_->providers(); }
  std::unique_ptr<machine::UsageSource> usage() {
    return stage_ ? stage_->usage() : host_->usage(system_clock_);
  }

  // Reads the machine once.
  machine::Machine describe() { return providers().describe(clock().now().wall); }

  // Null for a host.
  machine::Stage* stage() { return stage_ ? &*stage_ : nullptr; }

 private:
  platform::SystemClock system_clock_;
  std::optional<machine::Host> host_;
  std::optional<machine::Stage> stage_;
};

machine::KubeletSettings kubelet_settings(const Options& options, const machine::Machine& machine);

}  // namespace plimsoll::service

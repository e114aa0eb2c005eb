#pragma once

#include <memory>
#include <string>
#include <vector>

#include "machine/providers/provider.hpp"

namespace plimsoll::machine {

struct ProviderReport {
  std::string name;
  std::vector<std::string> fields;  // those whose final value it set
  Problems problems;

  bool operator==(const ProviderReport&) const = default;
};

// The providers' verdict. In `info`, num_cores and memory_capacity are always known.
struct Machine {
  WallTime described_at;
  MachineInfo info;
  MachineInfo hardware;  // without the providers that set limits
  std::vector<ProviderReport> providers;
};

struct NamedProvider {
  std::string name;
  std::unique_ptr<Provider> provider;
};

class ProviderChain {
 public:
  explicit ProviderChain(std::vector<NamedProvider> providers) : providers_(std::move(providers)) {}

  // Throws std::runtime_error, naming what could not be read, if no provider can tell the CPU
  // count or the memory size.
  Machine describe(WallTime now);

  bool has_news();

 private:
  std::vector<NamedProvider> providers_;
};

}  // namespace plimsoll::machine

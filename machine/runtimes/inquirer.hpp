#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "machine/runtimes/agenda.hpp"
#include "machine/runtimes/registry.hpp"
#include "machine/runtimes/runtime.hpp"

namespace plimsoll::machine {

// What the side threads have in common.
struct Desk {
  Registry registry;
  Agenda disks;
};

// Keeps asking one runtime about the cgroups on its agenda, and enters the answers in the registry.
class Inquirer : public std::enable_shared_from_this<Inquirer> {
 public:
  Inquirer(std::unique_ptr<Runtime> runtime, std::shared_ptr<Desk> desk);

  // The work of its thread.
  void run(const std::stop_token& stop);

  // These are for any thread.
  Agenda& agenda() { return agenda_; }
  bool seems_present() const { return runtime_->seems_present(); }
  RuntimeStatus status() const;

 private:
  bool probe(const std::stop_token& stop);
  bool look_at(const std::string& cgroup, const std::stop_token& stop);
  void describe(const std::string& cgroup, const Record& seen, const std::stop_token& stop);
  void enter(const std::string& cgroup, Record& record, Description description);
  void ask_ending(const std::string& cgroup, const Record& seen, const std::stop_token& stop);
  void follow(const std::stop_token& stop);
  void revisit(std::string_view id);

  std::unique_ptr<Runtime> runtime_;
  std::shared_ptr<Desk> desk_;
  Agenda agenda_;
  bool has_claimed_ = false;
  std::atomic<bool> following_ = false;
  mutable std::mutex status_mutex_;
  RuntimeStatus status_;
};

}  // namespace plimsoll::machine

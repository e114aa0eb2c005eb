#include "machine/runtimes/registry.hpp"

#include "machine/paths.hpp"

namespace plimsoll::machine {
namespace {

void replace(std::shared_ptr<const RuntimeFacts>& facts, RuntimeFacts next) {
  if (!facts || *facts != next) facts = std::make_shared<RuntimeFacts>(std::move(next));
}

}  // namespace

void Record::set(Description description) {
  RuntimeFacts next = facts ? *facts : RuntimeFacts();
  Identity& identity = description.identity;
  // metrics-server takes a new start time for a restart, so only a new run may bring one.
  if (next.identity && next.identity->started) {
    const bool new_process = next.pid && description.pid && next.pid != description.pid;
    const bool new_run = identity.started && !description.borrows_pid &&
                         (new_process || identity.restart_count > next.identity->restart_count);
    if (!new_run) identity.started = next.identity->started;
  }
  if (!next.identity || *next.identity != identity) {
    next.identity = std::make_shared<Identity>(std::move(identity));
  }
  if (description.pid) next.pid = description.pid;
  next.owns_network = description.owns_network;
  next.cpu_shares = description.cpu_shares;
  replace(facts, std::move(next));
  storage = std::move(description.storage);
}

void Record::set(DiskFootprint footprint) {
  RuntimeFacts next = *facts;
  next.disk = std::move(footprint);
  replace(facts, std::move(next));
}

std::optional<Record> Registry::copy(const std::string& cgroup) {
  const std::scoped_lock lock(mutex);
  const auto found = records.find(cgroup);
  return found == records.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int> Registry::sibling_pid(std::string_view cgroup) {
  const std::scoped_lock lock(mutex);
  for (const auto& [name, record] : records) {
    if (record.facts && !record.facts->owns_network && record.facts->pid && !record.gone &&
        parent_of(name) == parent_of(cgroup)) {
      return record.facts->pid;
    }
  }
  return std::nullopt;
}

}  // namespace plimsoll::machine

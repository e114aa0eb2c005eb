#include "machine/kernel/process_list.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "machine/kernel/keyed_values.hpp"
#include "machine/paths.hpp"
#include "machine/runtimes/runtimes.hpp"
#include "platform/text.hpp"

namespace plimsoll::machine {
namespace {

using platform::parse_integer;
using platform::Root;
using platform::take_line;
using platform::take_until;

// /proc counts in hundredths of a second, whatever the kernel's own tick.
constexpr Duration tick = std::chrono::milliseconds(10);

std::string read_or_empty(const Root& root, const std::string& path) {
  auto text = root.read(path);
  return text ? std::move(*text) : std::string();
}

std::map<std::uint64_t, std::string> user_names(const Root& root) {
  std::map<std::uint64_t, std::string> names;
  const std::string passwd = read_or_empty(root, "/etc/passwd");
  for (std::string_view text = passwd; !text.empty();) {
    std::string_view line = take_line(text);
    const std::string_view name = take_until(line, ':');
    take_until(line, ':');
    if (const auto id = parse_integer(take_until(line, ':'))) names.emplace(*id, name);
  }
  names.emplace(0, "root");
  return names;
}

// Under cgroup v1, the memory hierarchy's, or else the CPU's.
std::string cgroup_of(const Root& root, const std::string& process_folder) {
  const std::string listing = read_or_empty(root, process_folder + "/cgroup");
  std::map<std::string_view, std::string_view> paths;
  for (std::string_view text = listing; !text.empty();) {
    std::string_view line = take_line(text);
    take_until(line, ':');
    std::string_view controllers = take_until(line, ':');
    do {
      paths[take_until(controllers, ',')] = line;
    } while (!controllers.empty());
  }
  for (const char* controller : {"memory", "cpu", ""}) {
    if (paths.contains(controller)) return std::string(paths[controller]);
  }
  return "/";
}

// The cgroup v2 folder, `depth` levels below `cgroup`, whose descendant `own` holds `pid`.
std::string find_holder(const Root& root, const std::string& cgroup, std::size_t depth,
                        const std::string& own, const std::string& pid) {
  const std::string folder = "/sys/fs/cgroup" + cgroup;
  if (depth == 0) {
    const auto pids =
        platform::split_list(read_or_empty(root, folder + own + "/cgroup.procs"), '\n');
    return std::ranges::count(pids, pid) > 0 ? cgroup : "";
  }
  const auto entries = root.list(folder);
  if (!entries) return {};
  for (const platform::DirectoryEntry& entry : *entries) {
    if (!entry.is_directory) continue;
    std::string found = find_holder(root, cgroup + "/" + entry.name, depth - 1, own, pid);
    if (!found.empty()) return found;
  }
  return {};
}

// In a container with a cgroup namespace of its own, /proc gives every path relative to that
// container's cgroup, as in "/../../init.scope". Returns that cgroup, or "" outside of one.
std::string namespace_root(const Root& root) {
  const std::string init = cgroup_of(root, "/proc/1");
  std::size_t depth = 0;
  while (is_within(std::string_view(init).substr(depth * 3), "/..")) ++depth;
  if (depth == 0) return {};
  const std::string stat = read_or_empty(Root(), "/proc/self/stat");
  return find_holder(root, "", depth, cgroup_of(root, "/proc/self"),
                     stat.substr(0, stat.find(' ')));
}

std::string absolute(std::string_view base, std::string_view cgroup) {
  if (base.empty()) return std::string(cgroup);
  for (; is_within(cgroup, "/.."); cgroup.remove_prefix(3)) base = parent_of(base);
  if (cgroup.size() <= 1) return std::string(base);
  return std::string(base == "/" ? "" : base).append(cgroup);
}

// The fields of /proc/PID/stat, by their numbers in proc(5).
enum StatField : std::size_t {
  state = 3,
  parent = 4,
  group = 5,
  session = 6,
  foreground_group = 8,
  user_ticks = 14,
  system_ticks = 15,
  niceness = 19,
  threads = 20,
  start_ticks = 22,
  virtual_size = 23,
  processor = 39,
};

// The name in parentheses may hold anything, parentheses too.
std::optional<Process> parse_stat(int pid, std::string_view text, WallTime boot, bool locks_pages) {
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (close == std::string_view::npos || open > close) return std::nullopt;
  std::array<std::string_view, processor + 1> fields;
  std::string_view rest = text.substr(close + 1);
  for (std::size_t at = state; at < fields.size(); ++at) fields[at] = platform::take_word(rest);
  if (fields[virtual_size].empty()) return std::nullopt;
  const auto number = [&](StatField at) { return parse_integer<int>(fields[at]).value_or(0); };
  const auto span = [&](StatField at) {
    constexpr std::uint64_t decades = 100'000'000'000;  // keeps the sums within a Duration
    return tick *
           static_cast<std::int64_t>(std::min(parse_integer(fields[at]).value_or(0), decades));
  };

  Process process{
      .pid = pid,
      .parent_pid = number(parent),
      .command = std::string(text.substr(open + 1, close - open - 1)),
      .status = std::string(fields[state]),
      .started = boot + span(start_ticks),
      .cpu_time = span(user_ticks) + span(system_ticks),
      .virtual_bytes = parse_integer(fields[virtual_size]).value_or(0),
      .last_cpu = number(processor),
  };
  const std::array<std::pair<char, bool>, 6> marks{{
      {'<', number(niceness) < 0},
      {'N', number(niceness) > 0},
      {'L', locks_pages},
      {'s', number(session) == pid},
      {'l', number(threads) > 1},
      {'+', number(group) == number(foreground_group)},
  }};
  for (const auto& [mark, applies] : marks) {
    if (applies) process.status += mark;
  }
  return process;
}

// The second of the ids after "Uid:".
std::optional<std::uint64_t> effective_user(std::string_view status) {
  const std::size_t line = status.find("\nUid:");
  if (line == std::string_view::npos) return std::nullopt;
  status.remove_prefix(line + 5);
  platform::take_word(status);
  return parse_integer(platform::take_word(status));
}

}  // namespace

std::vector<Process> list_processes(const Root& root, std::string_view cgroup) {
  const auto entries = root.list("/proc");
  if (!entries) return {};
  const auto users = user_names(root);
  const std::string base = namespace_root(root);
  const auto boot_seconds = keyed_value(read_or_empty(root, "/proc/stat"), "btime").value_or(0);
  const WallTime boot(std::chrono::seconds(static_cast<std::uint32_t>(boot_seconds)));

  std::vector<Process> processes;
  for (const platform::DirectoryEntry& entry : *entries) {
    const auto pid = parse_integer<int>(entry.name);
    if (!pid) continue;
    const std::string folder = "/proc/" + entry.name;
    std::string home = absolute(base, cgroup_of(root, folder));
    if (is_runtime_plumbing(home)) home.resize(parent_of(home).size());
    if (cgroup != "/" && home != cgroup) continue;

    const std::string status = read_or_empty(root, folder + "/status");
    auto process = parse_stat(*pid, read_or_empty(root, folder + "/stat"), boot,
                              keyed_value(status, "VmLck").value_or(0) > 0);
    if (!process) continue;
    process->cgroup = std::move(home);
    process->resident_bytes = keyed_value(status, "VmRSS").value_or(0);
    if (const auto user = effective_user(status)) {
      process->user = users.contains(*user) ? users.at(*user) : std::to_string(*user);
    }
    if (const auto open = root.list(folder + "/fd")) process->descriptors = open->size();
    processes.push_back(std::move(*process));
  }
  std::ranges::sort(processes, {}, &Process::pid);
  return processes;
}

}  // namespace plimsoll::machine

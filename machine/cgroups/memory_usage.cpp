#include "machine/cgroups/memory_usage.hpp"

#include "machine/kernel/keyed_readings.hpp"
#include "machine/kernel/system_usage.hpp"
#include "platform/page_size.hpp"

namespace plimsoll::machine {
namespace {

using enum Counter;
using platform::parse_integer;
constexpr Controller memory = Controller::memory;

constexpr auto v1_stat_keys = std::to_array<CounterKey>({
    {"total_cache", memory_cache},
    {"total_rss", memory_rss},
    {"total_swap", memory_swap},
    {"total_mapped_file", memory_mapped_file},
    {"total_active_file", memory_active_file},
    {"total_inactive_file", memory_inactive_file},
    {"total_dirty", memory_dirty},
    {"total_writeback", memory_writeback},
    {"total_pgscan", pages_scanned},
    {"total_pgsteal", pages_stolen},
    {"total_workingset_refault_file", refaults_file},
    {"total_workingset_refault_anon", refaults_anon},
    {"pgfault", page_faults},
    {"pgmajfault", major_page_faults},
});

constexpr auto v2_stat_keys = std::to_array<CounterKey>({
    {"file", memory_cache},
    {"anon", memory_rss},
    {"kernel", memory_kernel},
    {"file_mapped", memory_mapped_file},
    {"active_file", memory_active_file},
    {"inactive_file", memory_inactive_file},
    {"file_dirty", memory_dirty},
    {"file_writeback", memory_writeback},
    {"pgscan", pages_scanned},
    {"pgsteal", pages_stolen},
    {"workingset_refault_file", refaults_file},
    {"workingset_refault_anon", refaults_anon},
    {"pgfault", page_faults},
    {"pgmajfault", major_page_faults},
});

constexpr auto event_keys = std::to_array<CounterKey>({
    {"high", memory_high_events},
    {"max", memory_max_events},
    {"max", memory_limit_hits},
});

struct NumaKey {
  std::string_view key;
  NumaField own;
  NumaField total;
};

constexpr auto numa_keys = std::to_array<NumaKey>({
    {"file", NumaField::own_file, NumaField::total_file},
    {"anon", NumaField::own_anon, NumaField::total_anon},
    {"unevictable", NumaField::own_unevictable, NumaField::total_unevictable},
});

// A charge that is refused is no larger than a huge page.
constexpr std::uint64_t largest_charge = std::uint64_t{32} << 20;

}  // namespace

bool MemoryUsage::read_usage(CgroupFiles& files, Readings<Counter>& counters) {
  const auto usage =
      parse_integer(files.text({memory, "memory.usage_in_bytes", "memory.current"}, usage_));
  const bool moved = !usage || usage != counters[memory_usage];
  counters.set(memory_usage, usage);
  return moved;
}

bool MemoryUsage::read_breakdown(CgroupFiles& files, Readings<Counter>& counters) {
  const auto text = files.changed_text({memory, "memory.stat", "memory.stat"}, stat_);
  if (text) set_counters(*text, files.unified(memory) ? v2_stat_keys : v1_stat_keys, counters);

  if (usage_.state == FollowedFile::State::missing && counters.has(memory_rss) &&
      counters.has(memory_cache)) {
    counters.set(memory_usage, counters.or_zero(memory_rss) + counters.or_zero(memory_cache));
  }
  counters.set(memory_working_set, working_set(counters));
  return text.has_value();
}

void MemoryUsage::read_details(CgroupFiles& files, std::optional<std::uint64_t> limit,
                               bool machine_swaps, Readings<Counter>& counters) {
  // A machine's own root does not count its peak under cgroup v1, and shows a smaller number.
  const auto peak =
      parse_integer(files.text({memory, "memory.max_usage_in_bytes", "memory.peak"}, peak_));
  counters.set(memory_peak, peak ? std::max(peak, counters[memory_usage]) : peak);

  const auto read = [&](Counter counter, const CgroupFile& file, FollowedFile& followed) {
    counters.set(counter, parse_integer(files.text(file, followed)));
  };
  if (files.unified(memory)) {
    if (files.thorough() || machine_swaps) {
      read(memory_swap, {memory, "", "memory.swap.current"}, kernel_or_swap_);
    }
    return;
  }
  read(memory_kernel, {memory, "memory.kmem.usage_in_bytes"}, kernel_or_swap_);
  if (files.thorough() || !peak || *peak + largest_charge >= limit.value_or(0)) {
    read(memory_limit_hits, {memory, "memory.failcnt"}, limit_hits_);
  }
}

bool MemoryUsage::read_events(CgroupFiles& files, Readings<Counter>& counters) {
  if (!files.unified(memory)) return false;
  const auto text = files.changed_text({memory, "", "memory.events"}, limit_hits_);
  if (text) set_counters(*text, event_keys, counters);
  return text || !counters.has(memory_max_events);
}

std::optional<OomCounts> read_oom_counts(CgroupFiles& files, bool and_below) {
  std::string_view text = and_below ? "" : files.text({memory, "", "memory.events.local"});
  if (text.empty()) text = files.text({memory, "memory.oom_control", "memory.events"});
  const auto kills = keyed_value(text, "oom_kill");
  if (!kills) return std::nullopt;
  // The kernel's "oom" counts each task that met the limit, and counts it where the limit is, not
  // where the victim is. So the kills count, and "oom" only tells of an OOM that killed nothing.
  const bool ran_out = and_below && keyed_value(text, "oom").value_or(0) > 0;
  return OomCounts{.ooms = std::max<std::uint64_t>(*kills, ran_out ? 1 : 0), .kills = *kills};
}

// cgroup v1 has lines such as "file=3 N0=1 N1=2" and "hierarchical_file=…", in pages. cgroup v2
// has "file N0=4096 N1=8192", in bytes and with the cgroups below.
void read_numa_usage(CgroupFiles& files, bool is_leaf, Table<NumaField>& nodes) {
  constexpr std::string_view total_prefix = "hierarchical_";
  const bool unified = files.unified(memory);
  const std::uint64_t unit = unified ? platform::page_size() : 1;
  nodes.clear();
  for (auto text = files.text({memory, "memory.numa_stat", "memory.numa_stat"}); !text.empty();) {
    std::string_view line = platform::take_line(text);
    std::string_view key = platform::take_word(line);
    key = platform::take_until(key, '=');
    const bool prefixed = key.starts_with(total_prefix);
    if (prefixed) key.remove_prefix(total_prefix.size());
    const auto kind = std::ranges::find(numa_keys, key, &NumaKey::key);
    if (kind == numa_keys.end()) continue;
    for_each_assignment(line, [&](std::string_view node, std::string_view value) {
      const auto amount = parse_integer(value);
      if (!amount || !node.starts_with('N')) return;
      Readings<NumaField>& readings = row_for(nodes, node.substr(1));
      if (unified || prefixed) readings.set(kind->total, *amount / unit);
      if (unified ? is_leaf : !prefixed) readings.set(kind->own, *amount / unit);
    });
  }
}

void read_hugetlb_usage(CgroupFiles& files, const MachineInfo& machine,
                        Table<HugetlbField>& sizes) {
  sizes.clear();
  if (!machine.hugepages) return;
  for (const HugePages& pool : *machine.hugepages) {
    const std::string size = page_size_name(pool.page_size_kib);
    const auto text = [&](std::string_view kind, const char* v1, const char* v2) {
      const std::string prefix = ("hugetlb." + size).append(kind);
      return files.text({Controller::hugetlb, prefix + v1, prefix + v2});
    };
    // Where the kernel counts reserved pages, those are what the cgroup keeps from others.
    for (const std::string_view kind : {".rsvd", ""}) {
      const auto usage = parse_integer(text(kind, ".usage_in_bytes", ".current"));
      if (!usage) continue;
      Readings<HugetlbField>& readings = row_for(sizes, size);
      readings.set(HugetlbField::usage, usage);
      if (files.unified(Controller::hugetlb)) {
        readings.set(HugetlbField::limit_hits, keyed_value(text("", "", ".events"), "max"));
      } else {
        readings.set(HugetlbField::peak, parse_integer(text(kind, ".max_usage_in_bytes", "")));
        readings.set(HugetlbField::limit_hits, parse_integer(text(kind, ".failcnt", "")));
      }
      break;
    }
  }
}

}  // namespace plimsoll::machine

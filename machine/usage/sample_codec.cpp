#include "machine/usage/sample_codec.hpp"

#include <bit>

#include "machine/usage/varint.hpp"

namespace plimsoll::machine {

// Which fields became known or unknown, which changed, and then each change.
struct ReadingsCodec {
  template <class Field>
  static void encode(const Readings<Field>& before, const Readings<Field>& after,
                     std::string& out) {
    std::uint64_t changed = 0;
    for (std::size_t i = 0; i < Readings<Field>::size; ++i) {
      changed |= std::uint64_t{before.values_[i] != after.values_[i]} << i;
    }
    put_varint(out, before.known_ ^ after.known_);
    put_varint(out, changed);
    for (; changed != 0; changed &= changed - 1) {
      const int i = std::countr_zero(changed);
      put_change(out, before.values_[i], after.values_[i]);
    }
  }

  template <class Field>
  static void apply(const char*& in, Readings<Field>& readings) {
    readings.known_ ^= take_varint(in);
    for (std::uint64_t changed = take_varint(in); changed != 0; changed &= changed - 1) {
      apply_change(in, readings.values_[std::countr_zero(changed)]);
    }
  }
};

namespace {

std::uint64_t steady_bits(const Instant& time) { return time.steady.time_since_epoch().count(); }

// The two clocks keep nearly the same distance, so this seldom changes by much.
std::uint64_t offset_bits(const Instant& time) {
  return time.wall.time_since_epoch().count() - steady_bits(time);
}

void apply_time(const char*& in, Instant& time) {
  std::uint64_t steady = steady_bits(time);
  std::uint64_t offset = offset_bits(time);
  apply_change(in, steady);
  apply_change(in, offset);
  time = {WallTime(Duration(steady + offset)), SteadyTime(Duration(steady))};
}

void encode(std::uint64_t before, std::uint64_t after, std::string& out) {
  put_change(out, before, after);
}

void apply(const char*& in, std::uint64_t& value) { apply_change(in, value); }

template <class Field>
void encode(const Row<Field>& before, const Row<Field>& after, std::string& out) {
  const bool renamed = before.name != after.name;
  put_varint(out, renamed ? after.name.size() + 1 : 0);
  if (renamed) out += after.name;
  ReadingsCodec::encode(before.readings, after.readings, out);
}

template <class Field>
void apply(const char*& in, Row<Field>& row) {
  if (const std::uint64_t mark = take_varint(in); mark > 0) {
    row.name.assign(in, mark - 1);
    in += mark - 1;
  }
  ReadingsCodec::apply(in, row.readings);
}

template <class Item>
void encode(const std::vector<Item>& before, const std::vector<Item>& after, std::string& out) {
  static const Item blank{};
  put_varint(out, after.size());
  for (std::size_t i = 0; i < after.size(); ++i) {
    encode(i < before.size() ? before[i] : blank, after[i], out);
  }
}

template <class Item>
void apply(const char*& in, std::vector<Item>& items) {
  items.resize(take_varint(in));
  for (Item& item : items) apply(in, item);
}

// Calls visit(bit, pointer to member) for each of a sample's lists.
template <class Visit>
void for_each_list(const Visit& visit) {
  std::uint64_t bit = 1;
  visit(bit, &Sample::per_cpu);
  std::apply([&](auto... tables) { (visit(bit <<= 1, tables), ...); }, sample_tables);
}

}  // namespace

void encode_difference(const Sample& before, const Sample& after, std::string& out) {
  put_change(out, steady_bits(before.time), steady_bits(after.time));
  put_change(out, offset_bits(before.time), offset_bits(after.time));
  ReadingsCodec::encode(before.counters, after.counters, out);

  std::uint64_t changed = 0;
  for_each_list([&](std::uint64_t bit, auto list) {
    if (before.*list != after.*list) changed |= bit;
  });
  put_varint(out, changed);
  for_each_list([&](std::uint64_t bit, auto list) {
    if (changed & bit) encode(before.*list, after.*list, out);
  });
}

void apply_difference(const char*& in, Sample& sample) {
  apply_time(in, sample.time);
  ReadingsCodec::apply(in, sample.counters);
  const std::uint64_t changed = take_varint(in);
  for_each_list([&](std::uint64_t bit, auto list) {
    if (changed & bit) machine::apply(in, sample.*list);
  });
}

}  // namespace plimsoll::machine

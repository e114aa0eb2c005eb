#include "machine/usage/history.hpp"

#include <boost/test/unit_test.hpp>

#include <random>

namespace plimsoll::machine {
namespace {

using namespace std::chrono_literals;

std::vector<Sample> collect(const History& history, const SampleRange& range = {}) {
  std::vector<Sample> samples;
  history.for_each(range, [&](const Sample& sample) { samples.push_back(sample); });
  return samples;
}

template <class Field>
void disturb(Readings<Field>& readings, std::mt19937_64& random) {
  const auto field = static_cast<Field>(random() % Readings<Field>::size);
  readings.set(field,
               random() % 4 == 0 ? std::nullopt : std::optional(random() >> (random() % 64)));
}

template <class Field>
void disturb(Table<Field>& table, std::mt19937_64& random) {
  if (random() % 3 == 0) disturb(row_for(table, std::string(random() % 4, 'x')), random);
  if (random() % 9 == 0 && !table.empty()) table.erase(table.begin());
}

struct Recording {
  History history;
  std::vector<Sample> samples;

  Recording() {
    std::mt19937_64 random(7);
    Sample sample;
    for (int i = 0; i < 500; ++i) {
      sample.time = sample.time + 1s;
      disturb(sample.counters, random);
      sample.per_cpu.resize(random() % 5, random());
      std::apply([&](auto... tables) { (disturb(sample.*tables, random), ...); }, sample_tables);
      history.append(sample, 130s);
      samples.push_back(sample);
    }
  }

  std::vector<Sample> slice(std::ptrdiff_t first, std::ptrdiff_t end) const {
    return {samples.begin() + first, samples.begin() + end};
  }
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(samples_come_back_as_they_went_in_until_they_expire, Recording) {
  BOOST_CHECK(collect(history) == slice(370, 500));
}

BOOST_FIXTURE_TEST_CASE(a_count_gives_the_newest, Recording) {
  for (const int count : {0, 1, 2, 20, 21, 130}) {
    BOOST_CHECK(collect(history, {.count = static_cast<std::size_t>(count)}) ==
                slice(500 - count, 500));
  }
  BOOST_TEST(collect(history, {.count = 135}).size() == 130U);
}

BOOST_FIXTURE_TEST_CASE(a_range_of_time_includes_its_ends, Recording) {
  SampleRange range{.start = samples[400].time.wall, .end = samples[450].time.wall};
  BOOST_CHECK(collect(history, range) == slice(400, 451));
  range.count = 3;
  BOOST_CHECK(collect(history, range) == slice(448, 451));
}

BOOST_FIXTURE_TEST_CASE(a_copy_is_untouched_by_later_samples, Recording) {
  const History copy = history;
  for (int i = 0; i < 200; ++i) history.append({.time = history.latest().time + 1s}, 130s);
  BOOST_CHECK(collect(copy) == slice(370, 500));
}

}  // namespace plimsoll::machine

#include "api/cadvisor/answers.hpp"
#include "api/cadvisor/listing.hpp"
#include "api/cadvisor/members.hpp"
#include "api/cadvisor/selection.hpp"

namespace plimsoll::api::cadvisor {
namespace {

using machine::Statistics;

constexpr auto statistics_members = std::to_array<Member<std::uint64_t Statistics::*>>({
    {"mean", &Statistics::mean},
    {"std", &Statistics::deviation},
    {"max", &Statistics::max},
    {"fifty", &Statistics::p50},
    {"ninety", &Statistics::p90},
    {"ninetyfive", &Statistics::p95},
    {"count", &Statistics::count},
});

void write_statistics(JsonWriter& json, const Statistics& statistics) {
  write_members(json.field("present", statistics.count > 0), statistics_members, statistics);
  json.end_object();
}

void write_span(JsonWriter& json, const machine::SpanSummary& span) {
  json.field("percent_complete", span.percent_complete);
  write_statistics(json.begin_object("cpu"), span.cpu_millicores);
  write_statistics(json.begin_object("memory"), span.working_set);
  json.end_object();
}

void write_summary(JsonWriter& json, const machine::Container& container) {
  const machine::Summary& summary = container.summary;
  const machine::Sample& latest = container.latest();
  json.escaped_key(container.name()).begin_object().field("timestamp", latest.time.wall);
  json.begin_object("latest_usage");
  json.field("cpu", machine::to_millicores(summary.cpu_nanocores.value_or(0)));
  json.field("memory", latest.counters.or_zero(machine::Counter::memory_working_set)).end_object();
  write_span(json.begin_object("minute_usage"), summary.minute);
  write_span(json.begin_object("hour_usage"), summary.hour);
  write_span(json.begin_object("day_usage"), summary.day);
  json.end_object();
}

}  // namespace

Response summaries(const Query& query) {
  // The view is captured to keep the selection alive.
  return listing(as_object, select_containers(query),
                 [view = query.call.view](JsonWriter& json, const machine::Container* container) {
                   write_summary(json, *container);
                 });
}

}  // namespace plimsoll::api::cadvisor

#pragma once

#include "api/cadvisor/listing.hpp"
#include "api/cadvisor/selection.hpp"
#include "api/cadvisor/subject.hpp"

namespace plimsoll::api::cadvisor {

// How one request type shows a container with its samples.
struct HistoryFormat {
  void (*head)(JsonWriter&, const Subject&);  // all up to the bracket that opens the samples
  void (*sample)(JsonWriter&, const Subject&, const machine::Sample&);  // its members
  std::string_view tail;  // all after the bracket that closes them
  bool has_cpu_rates = false;
};

Response histories(Brackets brackets, const Query& query, Selection containers,
                   const machine::SampleRange& range, const HistoryFormat& format);

}  // namespace plimsoll::api::cadvisor

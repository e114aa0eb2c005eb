#pragma once

#include "machine/runtimes/agenda.hpp"
#include "machine/runtimes/registry.hpp"

namespace plimsoll::machine {

// Measures the files of each container on the agenda, again and again, until it is stopped.
void survey_disks(const platform::Root& root, Registry& registry, Agenda& agenda,
                  const std::stop_token& stop);

}  // namespace plimsoll::machine

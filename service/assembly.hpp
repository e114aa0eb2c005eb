#pragma once

#include "api/router.hpp"
#include "service/subject.hpp"

namespace plimsoll::service {

// The node and all of its routes, put together as the options say.
struct Assembly {
  explicit Assembly(const Options& options);

  Subject subject;
  machine::Node node;
  std::string node_name;
  api::Router router;
};

}  // namespace plimsoll::service

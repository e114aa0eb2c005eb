#pragma once

#include <memory>
#include <vector>

#include "api/http.hpp"
#include "machine/scenario/fault.hpp"
#include "machine/scenario/stage.hpp"

namespace plimsoll::api {

// The faults in force. A new scenario replaces them with its own. For one thread.
class FaultBoard {
 public:
  explicit FaultBoard(const machine::Stage& stage) : stage_(stage) {}

  // Throws std::invalid_argument if there would be too many.
  void add(const std::vector<machine::Fault>& faults);
  void clear() { in_force().clear(); }

  // Applies the first fault that matches, and tells whether there was one.
  bool spoil(std::string_view path, Response& response);

 private:
  std::vector<machine::Fault>& in_force();

  const machine::Stage& stage_;
  std::weak_ptr<const machine::Scenario> scenario_;
  std::vector<machine::Fault> faults_;
};

}  // namespace plimsoll::api

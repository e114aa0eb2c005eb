#include "platform/process_setup_linux.hpp"
#include "service/program.hpp"

int main(int argc, char** argv) {
  plimsoll::platform::set_up_process();
  return plimsoll::service::run_program({argv + 1, argv + argc}, [] {});
}

#include "api/snapshot/snapshot.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <thread>

#include "api/completed.hpp"
#include "platform/http_client.hpp"
#include "platform/text.hpp"
#include "service/assembly.hpp"
#include "service/auth/reloaded.hpp"
#include "service/commands/commands.hpp"

namespace plimsoll::service {
namespace {

std::string body_if_ok(const std::string& target, unsigned status, std::string body) {
  if (status == 200) return body;
  throw std::runtime_error(
      fmt::format("{} answered {}: {:.200}", target, status, platform::trim(body)));
}

platform::HttpRequest request_template(const Options& options) {
  platform::HttpRequest request{.tls = {.verify_server = !options.snapshot_insecure},
                                .deadline = std::chrono::minutes(1),
                                .body_limit = std::size_t{1} << 30};
  if (!options.snapshot_token_file.empty()) {
    const std::string token = read_credential_file(options.snapshot_token_file);
    request.headers.emplace_back("Authorization", fmt::format("Bearer {}", platform::trim(token)));
  }
  return request;
}

std::string snapshot_of_server(const Options& options) {
  platform::HttpRequest request = request_template(options);
  std::string base = options.snapshot_url;
  if (base.find("://") == std::string::npos) base.insert(0, "http://");
  while (base.ends_with('/')) base.pop_back();
  const auto get = [&](const std::string& target) {
    request.url = base + target;
    platform::HttpResponse response = platform::exchange(request);
    return body_if_ok(target, response.status, std::move(response.body));
  };
  return api::snapshot(get, options.snapshot_anonymized);
}

std::string snapshot_of_subject(const Options& options) {
  Assembly assembly(options);
  if (assembly.subject.stage() == nullptr) {
    // Rates need a second sample, and the runtimes answer meanwhile.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    assembly.node.refresh();
  }
  const auto get = [&](const std::string& target) {
    const api::Response response =
        api::completed(assembly.router.respond({.target = options.base_prefix + target}));
    return body_if_ok(target, response.status, *response.text);
  };
  return api::snapshot(get, options.snapshot_anonymized);
}

}  // namespace

void snapshot(const Options& options) {
  fmt::print("{}", options.snapshot_url.empty() ? snapshot_of_subject(options)
                                                : snapshot_of_server(options));
}

}  // namespace plimsoll::service

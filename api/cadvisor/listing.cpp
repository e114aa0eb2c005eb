#include "api/cadvisor/listing.hpp"

namespace plimsoll::api::cadvisor {
namespace {

constexpr std::size_t piece_size = std::size_t{16} << 10;

class Listing {
 public:
  Listing(Brackets brackets, std::size_t count, PartWriter write_part)
      : brackets_(brackets), count_(count), write_part_(std::move(write_part)) {}

  Flow operator()(std::string& out) {
    const std::size_t full = out.size() + piece_size;
    out += std::exchange(brackets_.open, {});
    while (index_ < count_) {
      if (out.size() >= full) return Flow::more;
      if (index_ > 0 && !within_item_) out += ',';
      within_item_ = write_part_(out, index_) != Flow::done;
      if (!within_item_) ++index_;
    }
    out += brackets_.close;
    return Flow::done;
  }

 private:
  Brackets brackets_;
  std::size_t count_;
  PartWriter write_part_;
  std::size_t index_ = 0;
  bool within_item_ = false;
};

}  // namespace

Response listing_in_parts(Brackets brackets, std::size_t count, PartWriter write_part) {
  return streamed(json_type, Listing(brackets, count, std::move(write_part)));
}

}  // namespace plimsoll::api::cadvisor

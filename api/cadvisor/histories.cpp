#include "api/cadvisor/histories.hpp"

#include "api/cadvisor/cpu_rates.hpp"
#include "api/look_ahead.hpp"
#include "machine/usage/sample_codec.hpp"

namespace plimsoll::api::cadvisor {
namespace {

using machine::Sample;

// A minute of a plain cgroup's samples fits, so the usual request needs no backlog.
constexpr std::size_t part_size = std::size_t{128} << 10;

// Samples that wait for a later piece, at about a fiftieth of the size of their JSON.
class Backlog {
 public:
  bool empty() const { return taken_ == bytes_.size(); }

  void add(const Sample& sample) {
    machine::encode_difference(last_added_, sample, bytes_);
    last_added_ = sample;
  }

  const Sample& take() {
    const char* next = bytes_.data() + taken_;
    machine::apply_difference(next, last_taken_);
    taken_ = static_cast<std::size_t>(next - bytes_.data());
    if (empty()) {
      bytes_.clear();
      taken_ = 0;
    }
    return last_taken_;
  }

 private:
  std::string bytes_;
  std::size_t taken_ = 0;
  Sample last_added_;
  Sample last_taken_;
};

class HistoryWriter {
 public:
  HistoryWriter(const Query& query, Selection containers, const machine::SampleRange& range,
                const HistoryFormat& format)
      : subject_(query), containers_(std::move(containers)), range_(range), format_(format) {}

  Flow operator()(std::string& out, std::size_t index) {
    const std::size_t full = out.size() + part_size;
    if (backlog_.empty()) {
      look_ahead(containers_, index);
      begin(*containers_[index], out, full);
    } else {
      out += ',';
      while (!backlog_.empty() && out.size() < full) write(backlog_.take(), out);
    }
    if (!backlog_.empty()) return Flow::more;
    out += ']';
    out += format_.tail;
    return Flow::done;
  }

 private:
  void begin(const machine::Container& container, std::string& out, std::size_t full) {
    subject_.turn_to(container);
    rates_.restart();
    JsonWriter json(out);
    format_.head(json, subject_);
    json.begin_array();
    bool first = true;
    container.history.for_each(range_, [&](const Sample& sample) {
      if (std::exchange(first, false) || out.size() < full) {
        write(sample, out);
      } else {
        backlog_.add(sample);
      }
    });
  }

  void write(const Sample& sample, std::string& out) {
    JsonWriter json(out);
    json.begin_object().field("timestamp", sample.time.wall);
    format_.sample(json, subject_, sample);
    if (format_.has_cpu_rates) rates_.write(json, sample);
    json.end_object();
  }

  Subject subject_;
  Selection containers_;
  machine::SampleRange range_;
  HistoryFormat format_;
  CpuRates rates_;
  Backlog backlog_;
};

}  // namespace

Response histories(Brackets brackets, const Query& query, Selection containers,
                   const machine::SampleRange& range, const HistoryFormat& format) {
  const std::size_t count = containers.size();
  return listing_in_parts(brackets, count,
                          HistoryWriter(query, std::move(containers), range, format));
}

}  // namespace plimsoll::api::cadvisor

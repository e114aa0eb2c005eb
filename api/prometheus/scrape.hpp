#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "api/http.hpp"
#include "api/prometheus/exposition.hpp"

namespace plimsoll::api {

enum class Nature {
  sampled,
  setting,  // has no timestamp, since it was not sampled at any moment
  lasting,  // sampled, and still shown for a subject that has departed
};

// One row of a table of metrics about things of type `Item`.
template <class Item>
struct Family {
  Heading heading;
  void (*write)(Series&, const Item&) = nullptr;
  Nature nature = Nature::sampled;
};

template <class Item>
using Families = std::span<const Family<Item>>;

// Something that has series, with the text that all its lines share.
template <class Item>
struct Subject {
  const Item* item = nullptr;
  std::string_view labels;
  std::string timestamp;
  bool departed = false;
};

template <class Item>
using Subjects = std::vector<Subject<Item>>;

// A body that is written family by family as it is sent.
class Scrape {
 public:
  // Keeps what the subjects point into for as long as the response.
  template <class Owner>
  const Owner& keep(const std::shared_ptr<const Owner>& owner) {
    kept_.push_back(owner);
    return *owner;
  }

  template <class Item>
  const Item& hold(Item item) {
    return keep(std::make_shared<const Item>(std::move(item)));
  }

  template <class Item>
  void add(Families<Item> families, Subjects<Item> subjects) {
    sections_.emplace_back(Section<Item>{families, std::move(subjects)});
  }

  template <class Item>
  void add_one(Families<Item> families, const Item& item, std::string labels = {}) {
    add(families, Subjects<Item>{{&item, hold(std::move(labels))}});
  }

  Response response() && {
    return streamed(
        "text/plain; version=0.0.4; charset=utf-8",
        [kept = std::move(kept_), sections = std::move(sections_)](std::string& out) mutable {
          if (sections.front()(out) == Flow::done) sections.pop_front();
          return sections.empty() ? Flow::done : Flow::more;
        });
  }

 private:
  static constexpr std::size_t piece_size = 16384;

  template <class Item>
  struct Section {
    Families<Item> families;  // those still to write
    Subjects<Item> subjects;
    std::size_t next = 0;
    bool headed = false;

    Flow operator()(std::string& out) {
      const std::size_t full = out.size() + piece_size;
      for (; !families.empty(); families = families.subspan(1), next = 0, headed = false) {
        const Family<Item>& family = families.front();
        for (; next < subjects.size(); ++next) {
          if (out.size() >= full) return Flow::more;
          const Subject<Item>& subject = subjects[next];
          if (subject.departed && family.nature != Nature::lasting) continue;
          Series series(out, family.heading, headed, subject.labels,
                        family.nature == Nature::setting ? std::string_view() : subject.timestamp);
          family.write(series, *subject.item);
        }
      }
      return Flow::done;
    }
  };

  std::vector<std::shared_ptr<const void>> kept_;
  std::deque<Producer> sections_;
};

}  // namespace plimsoll::api

#include "machine/documents/watched_file.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/temporary_root.hpp"

namespace plimsoll::machine {
namespace {

struct Watching {
  tests::TemporaryRoot root{{"/file", "1"}};
  std::vector<std::string> seen;
  WatchedFile file{root.locate("/file"), [this](const DocumentNode& node) {
                     seen.push_back(node.is_null() ? "empty" : std::to_string(node.integer()));
                   }};
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(each_new_content_is_read_once, Watching) {
  root.write("/file", "2");
  BOOST_TEST(file.poll());
  root.write("/file", "2");
  for (int i = 0; i < 3; ++i) BOOST_TEST(!file.poll());
  BOOST_TEST(seen == (std::vector<std::string>{"1", "2"}));
}

BOOST_FIXTURE_TEST_CASE(a_bad_or_missing_file_is_news_once_and_then_mends, Watching) {
  root.write("/file", "two");
  BOOST_TEST(file.poll());
  BOOST_TEST(!file.poll());
  BOOST_TEST(file.error()->ends_with("but found \"two\""));
  root.remove("/file");
  BOOST_TEST(file.poll());
  BOOST_TEST(!file.poll());
  BOOST_TEST(seen.size() == 1U);
  root.write("/file", "1");
  BOOST_TEST(file.poll());
  BOOST_TEST(!file.error());
}

BOOST_FIXTURE_TEST_CASE(an_emptied_file_counts_only_if_it_stays_empty, Watching) {
  root.write("/file", "");
  BOOST_TEST(!file.poll());
  root.write("/file", "2");
  BOOST_TEST(file.poll());
  root.write("/file", "");
  BOOST_TEST(!file.poll());
  BOOST_TEST(file.poll());
  BOOST_TEST(seen == (std::vector<std::string>{"1", "2", "empty"}));
}

}  // namespace plimsoll::machine

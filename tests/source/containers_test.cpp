// Our own containers, against those of the standard library.

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "analyzer/source/flat_map.h"
#include "analyzer/source/joined.h"
#include "analyzer/source/memo.h"
#include "analyzer/source/small_vector.h"

namespace scriptlint {
namespace {

/// Of few letters, so that many are equal or nearly so.
std::string random_name(std::mt19937& random) {
  std::string name(random() % 28, 'a');
  if (!name.empty()) name[random() % name.size()] = "ab\0\xff"[random() % 4];
  return name;
}

TEST_CASE("texts are the same only if every byte is") {
  std::mt19937 random(1);
  int wrong = 0;
  for (int round = 0; round < 50'000; ++round) {
    const std::string first = random_name(random);
    const std::string second = random_name(random);
    wrong += is_same_text(first, second) != (first == second) ? 1 : 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a flat map finds what was added, and keeps its order") {
  std::mt19937 random(2);
  NameMap<int> flat;
  for (const int rounds : {5'000, 3, 300}) {
    std::map<std::string, int> expected;
    std::vector<std::string> order;
    flat.clear();
    for (int round = 0; round < rounds; ++round) {
      const std::string name = random_name(random);
      REQUIRE(flat.contains(name) == expected.contains(name));
      if (!expected.contains(name)) order.push_back(name);
      REQUIRE(++flat[name] == ++expected[name]);
    }
    CHECK(std::ranges::equal(flat, order, {}, &NameMap<int>::Item::first));
  }
}

TEST_CASE("an index keeps every position that has one hash") {
  HashIndex index;
  for (uint32_t position = 0; position < 300; ++position) index.add(position % 3);
  size_t found = 0;
  const auto count = [&](size_t position) {
    found += position % 3 == 1 ? 1 : 1000;
    return false;
  };
  CHECK(index.find(1, count) == HashIndex::missing);
  CHECK(found == 100);
}

TEST_CASE("a small vector outgrows its buffer, and its copies are its own") {
  SmallVector<int, 2> numbers{1, 2};
  const SmallVector<int, 2> before = numbers;
  numbers.push_back(numbers.front());
  numbers.append(std::vector{4, 5, 6, 7, 8});
  SmallVector<int, 2> after;
  after = numbers;
  numbers.erase(numbers.begin());
  numbers.erase_if([](int number) { return number > 5; });
  CHECK(std::ranges::equal(before, std::vector{1, 2}));
  CHECK(std::ranges::equal(after, std::vector{1, 2, 1, 4, 5, 6, 7, 8}));
  CHECK(std::ranges::equal(numbers, std::vector{2, 1, 4, 5}));
  const std::string long_part(1000, 'x');
  CHECK(std::string_view(Joined{"a", long_part, "b"}) == "a" + long_part + "b");
}

TEST_CASE("threads that race for an answer all get the same one") {
  constexpr int keys = 3'000;
  Memo<int> memo;
  std::vector<std::vector<const int*>> answers(4);
  std::vector<std::thread> threads;
  threads.reserve(answers.size());
  for (std::vector<const int*>& own : answers) {
    threads.emplace_back([&memo, &own] {
      for (int key = 0; key < keys; ++key)
        own.push_back(&memo.get(std::to_string(key), [&] { return key; }));
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(std::ranges::count(answers, answers.front()) == 4);
  CHECK(*answers.front().back() == keys - 1);
}

}  // namespace
}  // namespace scriptlint

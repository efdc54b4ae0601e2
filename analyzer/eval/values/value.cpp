#include "analyzer/eval/values/value.h"

#include <algorithm>
#include <utility>

namespace scriptlint::eval {
namespace {

/// Names of one length mostly differ at their ends, as "conv1" and "conv2" do.
bool is_named(const Member& member, std::string_view name) {
  return member.name.size() == name.size() && (name.empty() || member.name.back() == name.back()) &&
         member.name == name;
}

}  // namespace

const Member* Members::find(std::string_view name) const {
  for (const Member& member : all) {
    if (is_named(member, name)) return &member;
  }
  return nullptr;
}

Member* Members::find(std::string_view name) {
  for (Member& member : all) {
    if (is_named(member, name)) return &member;
  }
  return nullptr;
}

void Members::set(Member member) {
  if (Member* existing = find(member.name)) {
    *existing = std::move(member);
  } else {
    all.push_back(std::move(member));
  }
}

bool Members::erase(std::string_view name) {
  return std::erase_if(all, [&](const Member& member) { return member.name == name; }) > 0;
}

bool Class::derives_from(std::string_view library_class) const {
  return std::ranges::any_of(mro, [&](const Class* base) { return base->name == library_class; });
}

const Member* Class::find(std::string_view member) const {
  for (const Class* base : mro) {
    if (const Member* found = base->members.find(member)) return found;
  }
  return nullptr;
}

}  // namespace scriptlint::eval

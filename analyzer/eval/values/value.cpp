#include "analyzer/eval/values/value.h"

#include <algorithm>
#include <utility>

namespace scriptlint::eval {

Members::Members(std::initializer_list<Member> members) {
  all.reserve(members.size());
  for (const Member& member : members) add(member);
}

const Member* Members::search(const HashedName& name) const {
  for (const Member& member : all) {
    if (member.hash == name.hash && is_same_text(member.name, name)) return &member;
  }
  return nullptr;
}

void Members::add(Member member) {
  member.hash = hash_of(member.name);
  filter_ |= bits_of(member.hash);
  all.push_back(std::move(member));
}

void Members::add(const HashedName& name, Value value, Span assigned_at, Member::Role role) {
  filter_ |= bits_of(name.hash);
  // The name may be that of a member, which growing would move.
  if (all.size() == all.capacity()) return add({std::string(name), value, assigned_at, role});
  Member& member = all.emplace_back();
  member.name.append(name);
  member.value = value;
  member.assigned_at = assigned_at;
  member.role = role;
  member.hash = name.hash;
}

void Members::set(Member member) {
  Member* const existing = find(member.name);
  if (existing == nullptr) return add(std::move(member));
  member.hash = existing->hash;
  *existing = std::move(member);
}

bool Members::erase(std::string_view name) {
  return std::erase_if(all, [&](const Member& member) { return member.name == name; }) > 0;
}

bool Class::derives_from(std::string_view library_class) const {
  return std::ranges::any_of(
      mro, [&](const Class* base) { return is_same_text(base->name, library_class); });
}

const Member* Class::find(const HashedName& member) const {
  for (const Class* base : mro) {
    if (const Member* found = base->members.find(member)) return found;
  }
  return nullptr;
}

}  // namespace scriptlint::eval

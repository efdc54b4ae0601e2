#include "analyzer/torch/release.h"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <deque>
#include <mutex>

#include "analyzer/source/memo.h"
#include "analyzer/torch/records.h"
#include "analyzer/torch/schema.h"
#include "analyzer/torch/table.h"

namespace scriptlint::torch {
namespace {

/// `torch.jit.script` takes module instances from here on, though we have no data before 1.4.
constexpr Version first_to_script_modules{1, 2};

/// The facts in torch's own table or, failing that, in the one that all releases share.
std::vector<std::string_view> facts_in(std::string_view own_file, std::string_view shared_file,
                                       std::string_view key, Version version) {
  std::vector<std::string_view> facts = Table::embedded(own_file).facts(key, version);
  return facts.empty() ? Table::embedded(shared_file).facts(key, version) : facts;
}

/// What follows `word` in the first of a Tensor attribute's facts that starts with it.
std::optional<std::string_view> tensor_fact(std::string_view name, std::string_view word,
                                            Version version) {
  for (std::string_view fact : Table::embedded("tensor.txt").facts(name, version)) {
    if (take_until(fact, ' ') == word) return fact;
  }
  return std::nullopt;
}

bool has_fact(std::string_view file, std::string_view key, std::string_view fact, Version version) {
  return std::ranges::count(Table::embedded(file).facts(key, version), fact) > 0;
}

}  // namespace

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  const char* const end = text.data() + text.size();
  const auto major = std::from_chars(text.data(), end, version.major);
  if (major.ec != std::errc{} || major.ptr == end || *major.ptr != '.') return std::nullopt;
  const auto minor = std::from_chars(major.ptr + 1, end, version.minor);
  if (minor.ec != std::errc{} || version.major < 0 || version.minor < 0) return std::nullopt;
  if (minor.ptr != end && *minor.ptr != '.' && *minor.ptr != '+') return std::nullopt;
  return version;
}

std::string Version::str() const { return std::to_string(major) + '.' + std::to_string(minor); }

struct Release::Decoded {
  std::once_flag features_are_read;
  std::bitset<feature_count> features;
  Memo<std::vector<Signature>> overloads;
  /// By public name, so that aliases share one symbol.
  Memo<Symbol> symbols;
  Memo<const Symbol*> paths;
  Memo<std::optional<Layer>> layers;
  Memo<std::optional<Type>> tensor_properties;
  Memo<std::string_view> tensor_casts;
  Memo<bool> eager_attributes;
};

Release::Release(Version version, Version for_modules)
    : version_(version), for_modules_(for_modules), decoded_(std::make_unique<Decoded>()) {}

Release::~Release() = default;

bool Release::has(Feature feature) const {
  std::call_once(decoded_->features_are_read, [this] {
    const Table table = Table::embedded("features.txt");
    for (int index = 0; index < feature_count; ++index) {
      const auto each = static_cast<Feature>(index);
      const bool is_of_modules =
          each == Feature::ModuleInstance || each == Feature::CompilesCallees;
      decoded_->features[index] =
          !table.facts(name_of(each), is_of_modules ? for_modules_ : version_).empty();
    }
  });
  return decoded_->features[static_cast<size_t>(feature)];
}

std::span<const Signature> Release::overloads(std::string_view operator_name) const {
  return decoded_->overloads.get(operator_name, [&] {
    std::vector<Signature> signatures;
    for (const auto fact : facts_in("operators.txt", "torchvision.txt", operator_name, version_)) {
      if (auto parsed = parse_signature(operator_name, fact)) {
        signatures.push_back(std::move(*parsed));
      }
    }
    return signatures;
  });
}

const Layer* Release::layer(std::string_view name) const {
  const std::optional<Layer>& found = decoded_->layers.get(name, [&]() -> std::optional<Layer> {
    const auto facts = Table::embedded("layers.txt").facts(name, for_modules_);
    if (facts.empty()) return std::nullopt;
    Layer decoded = decode_layer(name, facts);
    if (!decoded.bases.empty()) decoded.root = layer(decoded.bases.back());
    return decoded;
  });
  return found ? &*found : nullptr;
}

const Symbol* Release::find_member(std::string_view name) const {
  std::vector<std::string_view> facts = facts_in("symbols.txt", "python.txt", name, version_);
  if (facts.empty()) return nullptr;

  std::string_view target = facts.front();
  const std::string_view word = take_until(target, ' ');
  if (word == "alias" || word == "module-alias") {
    name = target;
    facts = facts_in("symbols.txt", "python.txt", name, version_);
    if (facts.empty()) facts = {word == "alias" ? "unknown" : "module"};
  }
  return &decoded_->symbols.get(name, [&] {
    Symbol symbol = decode_symbol(name, facts);
    if (symbol.kind == Symbol::Kind::Layer) {
      symbol.layer = layer(name);
      if (symbol.layer == nullptr) symbol.kind = Symbol::Kind::Unknown;
    }
    return symbol;
  });
}

const Symbol* Release::find(std::string_view dotted_name) const {
  return decoded_->paths.get(dotted_name, [&]() -> const Symbol* {
    if (const Symbol* listed = find_member(dotted_name)) return listed;
    const Symbol* found = nullptr;
    for (std::string_view rest = dotted_name; !rest.empty();) {
      const std::string part(take_until(rest, '.'));
      found = find_member(found == nullptr ? part : found->name + '.' + part);
      if (found == nullptr) break;
    }
    return found;
  });
}

const Type* Release::tensor_property(std::string_view name) const {
  const std::optional<Type>& found = decoded_->tensor_properties.get(name, [&] {
    const auto fact = tensor_fact(name, "property", version_);
    return fact ? std::optional(parse_type(*fact)) : std::nullopt;
  });
  return found ? &*found : nullptr;
}

std::string_view Release::tensor_cast(std::string_view name) const {
  return decoded_->tensor_casts.get(
      name, [&] { return tensor_fact(name, "cast", version_).value_or(""); });
}

bool Release::is_eager_tensor_attribute(std::string_view name) const {
  return decoded_->eager_attributes.get(
      name, [&] { return tensor_fact(name, "eager", version_).has_value(); });
}

bool Release::is_refused_when_scripted(std::string_view method) const {
  return has_fact("scripted.txt", method, "refused", version_);
}

bool Release::is_reserved_word(std::string_view name) const {
  return has_fact("scripted.txt", name, "reserved", version_);
}

std::span<const Release* const> known_releases() {
  static std::deque<Release> releases;
  static const std::vector<const Release*> in_order = [] {
    std::vector<const Release*> made;
    for (const std::string_view line : Table::embedded("releases.txt").keys()) {
      const Version version = Version::parse(line).value();
      made.push_back(&releases.emplace_back(version, version));
    }
    return made;
  }();
  return in_order;
}

std::vector<const Release*> releases_judging(Version version) {
  const auto releases = known_releases();
  const auto newer = std::find_if(releases.begin(), releases.end(), [&](const Release* release) {
    return release->version() >= version;
  });
  if (newer == releases.end()) return {releases.back()};
  if (newer == releases.begin() || (*newer)->version() == version) return {*newer};

  const Release* older = *(newer - 1);
  if (older->version() < first_to_script_modules && version >= first_to_script_modules) {
    static const Release with_modules(older->version(), (*newer)->version());
    older = &with_modules;
  }
  return {older, *newer};
}

}  // namespace scriptlint::torch

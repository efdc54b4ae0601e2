#include <nlohmann/json.hpp>

#include "analyzer/eval/library/formats/document.h"

namespace scriptlint::eval::formats {
namespace {

/// An iterator that shows how far the parser has read, which its events do not tell.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** place = nullptr;

  reference operator*() const { return **place; }
  Cursor& operator++() {
    ++*place;
    return *this;
  }
  bool operator==(const Cursor& other) const { return *place == *other.place; }
};

/// Takes the events of nlohmann's SAX interface.
class JsonEvents {
 public:
  explicit JsonEvents(std::string_view text) : text_(text), place_(text.data()) {}

  Document parse() && {
    const char* end = text_.data() + text_.size();
    nlohmann::json::sax_parse(Cursor{&place_}, Cursor{&end}, this);
    return std::move(document_);
  }

  bool null() { return add(Type::Null); }
  bool boolean(bool value) { return add(Type::Bool, value ? "true" : "false"); }
  bool number_integer(int64_t /*value*/) { return add_number(); }
  bool number_unsigned(uint64_t /*value*/) { return add_number(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return add_number(); }
  bool string(std::string& value) { return add(Type::Str, std::move(value)); }
  bool key(std::string& value) { return string(value); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*size*/) { return open(Type::Map); }
  bool start_array(size_t /*size*/) { return open(Type::Seq); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    // The library's message ends with the text that it read, which is not ours to show.
    std::string_view message = error.what();
    message = message.substr(0, std::min(message.find("; last read"), message.find(" parsing '")));
    message.remove_prefix(std::min(message.find(" - "), message.find("] ") - 1) + 3);
    if (const size_t dash = message.find(" - "); dash != std::string_view::npos)
      message.remove_prefix(dash + 3);
    // Python also reads NaN, Infinity, numbers beyond a float's range and lone surrogates.
    const std::string_view rest = text_.substr(next_token());
    const bool is_pythons = rest.starts_with("NaN") || rest.starts_with("Infinity") ||
                            rest.starts_with("-Infinity") || rest.starts_with('"') ||
                            dynamic_cast<const nlohmann::json::out_of_range*>(&error) != nullptr;
    document_.problem = {std::string(message), next_token(), !is_pythons};
    return false;
  }

 private:
  uint32_t next_token() const {
    return std::min(text_.find_first_not_of(" \t\r\n,:", last_end_), text_.size());
  }

  bool add(Type type, std::string text = {}) {
    const uint32_t begin = next_token();
    const bool is_number = type == Type::Int || type == Type::Float;
    last_end_ = is_number ? begin + text.size() : place_ - text_.data();
    const uint32_t node = document_.add({type, false, begin, last_end_, std::move(text)});
    (open_.empty() ? document_.roots : document_.nodes[open_.back()].children).push_back(node);
    return true;
  }

  /// The parser has read one character past it.
  bool add_number() {
    const std::string_view rest = text_.substr(next_token());
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789+-.eE"));
    const bool is_whole = number.find_first_of(".eE") == std::string_view::npos;
    return add(is_whole ? Type::Int : Type::Float, std::string(number));
  }

  bool open(Type type) {
    add(type);
    open_.push_back(document_.nodes.size() - 1);
    if (open_.size() > max_depth) document_.problem = too_deep(last_end_);
    return !document_.problem;
  }

  bool close() {
    document_.nodes[open_.back()].end = last_end_ = place_ - text_.data();
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  const char* place_;
  uint32_t last_end_ = 0;
  std::vector<uint32_t> open_;
  Document document_;
};

}  // namespace

Document parse_json(std::string_view text) { return JsonEvents(text).parse(); }

}  // namespace scriptlint::eval::formats

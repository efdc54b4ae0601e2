// The program's surroundings. Unless the user says how it is run, it runs as if with no options and
// no environment variables, so that each has its default.

#include <cstdlib>

#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/project/project.h"
#include "analyzer/source/override.h"

namespace scriptlint::eval {
namespace {

/// Without an environment, Python is taken to be 3.7 or newer.
constexpr int oldest_python_minor = 7;

Value environment(Interpreter& in, const Arguments& /*arguments*/) {
  Value& variables = in.libraries().environment;
  if (variables == nullptr) {
    variables = in.make<Dict>();
    variables->is_imported = true;
  }
  return variables;
}

Value environment_variable(Interpreter& in, const Arguments& arguments) {
  Value value = dict_find(in, need<Dict>(environment(in, arguments)), arguments[1]);
  return value ? value : derived(in, Kind::Str, "environment", {arguments[1]});
}

Value on_environment(Interpreter& in, std::string_view method, const Arguments& arguments) {
  return call(in, library_method(in, "builtins.dict", method),
              arguments.with_first(environment(in, arguments)));
}

Value get_variable(Interpreter& in, const Arguments& arguments) {
  Value value = dict_find(in, need<Dict>(environment(in, arguments)), arguments[0]);
  if (value) return value;
  Value otherwise = arguments.get(1, "default") ? arguments[1] : in.none();
  return as_input(in, need_text(arguments[0]), otherwise);
}

Value has_variable(Interpreter& in, const Arguments& arguments) {
  Value is_set = on_environment(in, "__contains__", arguments.without_first());
  return int_of(is_set) == 0 ? as_input(in, need_text(arguments[1]), is_set) : is_set;
}

/// An object whose every method does nothing that matters to us.
Value make_logger(Interpreter& in, const Arguments& /*arguments*/) {
  Native* const logger = make_native(in, "logging.Logger");
  for (const char* method : {"debug", "info", "warning", "warn", "error", "exception", "critical",
                             "log", "setLevel", "addHandler"}) {
    logger->attributes.set({method, handler_value(in, "logging.info")});
  }
  return logger;
}

/// `sys.argv`, which keeps what the program does to it.
Value program_arguments(Interpreter& in, const Arguments& /*arguments*/) {
  LibraryState& state = in.libraries();
  in.modules().serves_one_run |= in.is_importing && state.command_line;
  List*& words = state.argument_lists[{state.main_script, state.command_line}];
  if (words) return words;
  const Override importing(in.is_importing, true);
  if (!state.command_line) return words = list_of(in, {{in.string({})}, in.integer({})});
  words = in.list({in.string(state.main_script)});
  for (const std::string& word : *state.command_line) words->items.push_back(in.string(word));
  return words;
}

/// The words of a list that are known, though its length is not. Unknown if the others are not the
/// user's own, and so are more than the options that we leave at their defaults.
Value known_words(Interpreter& in, const Arguments& arguments) {
  List* const known = in.list({});
  for (Value word : iterate(in, arguments[0]).values) {
    if (word->is<Unknown>() && !word->assumption) return word;
    if (text_of(word)) known->items.push_back(word);
  }
  return known;
}

/// See `python_minor` in _host.pyi. An environment's folders tell which Python it is for.
Value python_minor(Interpreter& in, const Arguments& /*arguments*/) {
  constexpr std::string_view mark = "/lib/python3.";
  std::optional<int64_t> minor;
  for (const std::string& folder : in.project().readable_folders()) {
    const size_t at = folder.rfind(mark);
    if (!minor && at != std::string::npos && folder.ends_with("-packages"))
      minor = std::strtol(folder.c_str() + at + mark.size(), nullptr, 10);
  }
  return in.tuple({in.integer(oldest_python_minor), in.integer(minor)});
}

/// Model hubs ask whether a name is a URL. We answer only for one that is plainly none.
Value split_url(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_text(arguments[0]);
  if (text.find_first_of(":?#;") != std::string::npos || text.starts_with("//"))
    throw NotKnown{arguments[0]};
  Native* const parts = make_native(in, "urllib.parse.SplitResult");
  parts->attributes = {
      {"scheme", in.string("")}, {"netloc", in.string("")}, {"path", arguments[0]}};
  return parts;
}

}  // namespace

void add_system(Library& library) {
  library.add({
      {"os.getenv", get_variable},
      {"os._Environ.get", [](In in, Args a) { return get_variable(in, a.without_first()); }},
      {"os._Environ.setdefault",
       [](In in, Args a) { return on_environment(in, "setdefault", a.without_first()); }},
      {"os._Environ.update",
       [](In in, Args a) { return on_environment(in, "update", a.without_first()); }},
      {"os._Environ.__contains__", has_variable, Kind::Bool},
      {"os._Environ.__setitem__",
       [](In in, Args a) { return on_environment(in, "__setitem__", a.without_first()); }},
      {"os._Environ.__getitem__", environment_variable},
      {"logging.getLogger", make_logger},
      {"_host.python_minor", python_minor},
      {"_host.known_words", known_words},
  });
  library.add({"logging.info", "logging.debug", "logging.warning", "logging.error",
               "logging.basicConfig", "warnings.warn", "warnings.filterwarnings",
               "warnings.simplefilter", "time.sleep", "gc.collect", "sys.stdout.write"},
              return_none);
  library.add({"urllib.parse.urlsplit", "urllib.parse.urlparse"}, split_url);
  library.add({"platform.system", "platform.python_version", "socket.gethostname", "time.strftime"},
              return_open, Kind::Str);
  library.add({"os.cpu_count"}, return_open, Kind::Int);
  library.add({"time.time", "time.perf_counter"}, return_open, Kind::Float);
  library.add_attributes({
      {"os.environ", [](In in, Args) -> Value { return in.opaque("os._Environ"); }},
      {"sys.maxsize", [](In in, Args) -> Value { return in.integer(INT64_MAX); }},
      {"sys.argv", program_arguments},
      {"sys.float_info.epsilon", return_open, Kind::Float},
      {"sys.float_info.max", return_open, Kind::Float},
      {"sys.float_info.min", return_open, Kind::Float},
      {"sys.platform", return_open, Kind::Str},
      {"os.name", [](In in, Args) -> Value { return in.string("posix"); }},
  });
}

}  // namespace scriptlint::eval

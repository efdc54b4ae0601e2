// The program's surroundings. It runs as if with no options and no environment variables, so that
// each has its default.

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/open_values.h"

namespace scriptlint::eval {
namespace {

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
  return value ? value : in.string({});
}

Value on_environment(Interpreter& in, std::string_view method, const Arguments& arguments) {
  return call(in, library_method(in, "builtins.dict", method),
              arguments.with_first(environment(in, arguments)));
}

Value loaded_module(Interpreter& in, const Arguments& arguments) {
  const std::string& name = need_text(arguments[1]);
  Scope* const scope = in.frames().calling_scope;
  for (SourceModule* module : in.modules().all) {
    Value own_name = module->has_started ? find_local(in, *module->globals, "__name__") : nullptr;
    if (own_name && text_of(own_name) && *text_of(own_name) == name) return module;
  }
  Value module = scope ? import_module(in, name, scope->module->location.file) : nullptr;
  if (module == nullptr) throw NotKnown{arguments[1]};
  return module;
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

/// A parser is the namespace that it will give, filled in as its options are declared.
Instance& options_of(Value parser) {
  return *need<Native>(parser).attributes.all.at(0).value->as<Instance>();
}

Value make_parser(Interpreter& in, const Arguments& arguments) {
  Native* const parser = make_native(in, "argparse.ArgumentParser");
  Instance* const options = allocate(in, *library_class(in, "argparse.Namespace"));
  if (arguments.keyword("parents"))
    options->doubt = {"a parser's `parents` are not evaluated", in.here};
  parser->attributes.set({"<options>", options});
  return parser;
}

std::string destination(const Arguments& arguments) {
  if (Value given = arguments.keyword("dest")) return need_text(given);
  std::string name = need_text(arguments[1]);
  for (size_t index = arguments.size(); index-- > 1;) {
    if (need_text(arguments[index]).starts_with("--")) name = need_text(arguments[index]);
  }
  name.erase(0, name.find_first_not_of('-'));
  std::ranges::replace(name, '-', '_');
  return name;
}

Value option_default(Interpreter& in, const std::string& name, const Arguments& arguments) {
  Value type = arguments.keyword("type");
  Value given = arguments.keyword("default");
  const bool is_required = flag(in, arguments.keyword("required"), false) ||
                           (!need_text(arguments[1]).starts_with('-') && !given);
  if (is_required) {
    Kind kind = type ? Kind::Unknown : Kind::Str;
    if (type && is_external(type, "builtins.int")) kind = Kind::Int;
    if (type && is_external(type, "builtins.float")) kind = Kind::Float;
    if (type && is_external(type, "builtins.str")) kind = Kind::Str;
    return assumed_argument(in, name, in.here, arguments.keyword("nargs") ? Kind::Unknown : kind);
  }
  if (given)
    return type && given->is<Str>() ? contained(in, [&] { return call(in, type, {given}); })
                                    : given;
  Value action = arguments.keyword("action");
  const std::string* const verb = action ? text_of(action) : nullptr;
  if (verb && (*verb == "store_true" || *verb == "store_false"))
    return in.boolean(*verb == "store_false");
  return in.none();
}

Value add_option(Interpreter& in, const Arguments& arguments) {
  Instance& options = options_of(arguments[0]);
  try {
    const std::string name = destination(arguments);
    if (!options.attributes.find(name))
      set_attribute(in, &options, name, as_input(in, name, option_default(in, name, arguments)));
  } catch (const NotKnown&) {
    options.doubt = {"the name of this option is not known", in.here};
  }
  return in.opaque("argparse.Action");
}

Value set_defaults(Interpreter& in, const Arguments& arguments) {
  for (const Argument& keyword : arguments.keywords) {
    set_attribute(in, &options_of(arguments[0]), keyword.name, keyword.value);
  }
  return in.none();
}

Value parse_options(Interpreter& in, const Arguments& arguments) {
  Instance* const options = shallow_copy(in, options_of(arguments[0]));
  const std::vector<Value>* const words =
      arguments.size() > 1 ? sequence_of(arguments[1]) : nullptr;
  if (words && !words->empty()) return in.unknown("the options in this list are not parsed");
  return options;
}

Value add_subparsers(Interpreter& in, const Arguments& arguments) {
  options_of(arguments[0]).doubt = {"the options of a subcommand are not evaluated", in.here};
  return in.unknown("subcommands are not evaluated");
}

/// The folder and the last part of a path.
Value split_path(Interpreter& in, const Arguments& arguments) {
  const std::string* const path = text_of(arguments[0]);
  if (path == nullptr) return in.tuple({in.string({}), in.string({})});
  const size_t start = path->rfind('/') + 1;
  return in.tuple(
      {in.string(path->substr(0, start > 1 ? start - 1 : start)), in.string(path->substr(start))});
}

/// Model hubs ask whether a name is a URL. We answer only for one that is plainly none.
Value split_url(Interpreter& in, const Arguments& arguments) {
  if (need_text(arguments[0]).find_first_of(":/?#;") != std::string::npos)
    throw NotKnown{arguments[0]};
  Native* const parts = make_native(in, "urllib.parse.SplitResult");
  parts->attributes.all = {
      {"scheme", in.string("")}, {"netloc", in.string("")}, {"path", arguments[0]}};
  return parts;
}

Value python_version(Interpreter& in, const Arguments& /*arguments*/) {
  return in.tuple({in.integer(3), in.integer({}), in.integer({})});
}

}  // namespace

void add_system(Library& library) {
  library.add({
      {"os.getenv", [](In in, Args a) { return on_environment(in, "get", a); }},
      {"os._Environ.get",
       [](In in, Args a) { return on_environment(in, "get", a.without_first()); }},
      {"os._Environ.setdefault",
       [](In in, Args a) { return on_environment(in, "setdefault", a.without_first()); }},
      {"os._Environ.__contains__",
       [](In in, Args a) { return on_environment(in, "__contains__", a.without_first()); }},
      {"os._Environ.__setitem__",
       [](In in, Args a) { return on_environment(in, "__setitem__", a.without_first()); }},
      {"os._Environ.__getitem__", environment_variable},
      {"sys.modules.__getitem__", loaded_module},
      {"os.path.split", split_path},
      {"os.path.dirname", [](In in, Args a) { return need<Tuple>(split_path(in, a)).items[0]; }},
      {"os.path.basename", [](In in, Args a) { return need<Tuple>(split_path(in, a)).items[1]; }},
      {"logging.getLogger", make_logger},
      {"argparse.ArgumentParser", make_parser},
      {"argparse.ArgumentParser.add_argument", add_option},
      {"argparse.ArgumentParser.set_defaults", set_defaults},
      {"argparse.ArgumentParser.add_subparsers", add_subparsers},
      {"argparse.ArgumentParser.parse_args", parse_options},
      {"argparse.ArgumentParser.parse_known_args",
       [](In in, Args a) -> Value {
         return in.tuple({parse_options(in, a), in.list({})});
       }},
  });
  library.add({"argparse.ArgumentParser.add_argument_group",
               "argparse.ArgumentParser.add_mutually_exclusive_group"},
              return_first);
  library.add(
      {"logging.info", "logging.debug", "logging.warning", "logging.error", "logging.basicConfig",
       "warnings.warn", "warnings.filterwarnings", "warnings.simplefilter", "os.makedirs",
       "time.sleep", "gc.collect", "sys.path.append", "sys.path.insert", "sys.stdout.write"},
      return_none);
  library.add(
      {"os.path.join", "os.path.abspath", "os.path.realpath", "os.path.expanduser", "os.getcwd"},
      return_open, Kind::Str);
  library.add({"os.path.exists", "os.path.isfile", "os.path.isdir"}, return_open, Kind::Bool);
  library.add({"urllib.parse.urlsplit", "urllib.parse.urlparse"}, split_url);
  library.add({"time.time", "time.perf_counter"}, return_open, Kind::Float);
  library.add_attributes({
      {"os.environ", [](In in, Args) -> Value { return in.opaque("os._Environ"); }},
      {"sys.modules", [](In in, Args) -> Value { return in.opaque("sys.modules"); }},
      {"sys.version_info", python_version},
      {"sys.maxsize", [](In in, Args) -> Value { return in.integer(INT64_MAX); }},
      {"sys.argv",
       [](In in, Args) -> Value {
         return list_of(in, {{in.string({})}, in.integer({})});
       }},
      {"sys.float_info.epsilon", return_open, Kind::Float},
      {"sys.float_info.max", return_open, Kind::Float},
      {"sys.float_info.min", return_open, Kind::Float},
      {"sys.platform", return_open, Kind::Str},
      {"os.name", [](In in, Args) -> Value { return in.string("posix"); }},
  });
}

}  // namespace scriptlint::eval

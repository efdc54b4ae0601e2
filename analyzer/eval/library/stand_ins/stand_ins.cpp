#include "analyzer/eval/library/stand_ins/stand_ins.h"

#include <algorithm>
#include <array>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/imports/import_context.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/source/joined.h"
#include "analyzer/source/memo.h"
#include "analyzer/source/word_list.h"
#include "embedded/stand_ins.h"

namespace scriptlint::eval {
namespace {

struct Export {
  /// One public name, or with a final dot all those of a module.
  std::string_view name;
  /// The file in `python`, without its suffix.
  std::string_view file;
};

/// A file's first row gives its classes their module.
constexpr std::array exports = std::to_array<Export>({
    {"inspect.", "inspect_model"},
    {"contextlib.", "contextlib_model"},
    {"torch._dynamo.eval_frame.OptimizedModule", "compile_model"},
    {"torch.library.", "torch_library_model"},
    {"torch.nn.modules.lazy.LazyModuleMixin", "lazy_module_model"},
    {"torch.nn.modules.transformer._get_activation_fn", "transformer_model"},
    {"torch.nn.modules.transformer._get_clones", "transformer_model"},
    {"torch.nn.utils.prune.", "pruning_model"},
    {"torch.nn.utils.fusion.", "fusion_model"},
    {"torch.nn.utils.fuse_conv_bn_eval", "fusion_model"},
    {"torch.nn.utils.fuse_linear_bn_eval", "fusion_model"},
    {"torch.nn.SyncBatchNorm.convert_sync_batchnorm", "fusion_model"},
    {"torch.ao.quantization.fuse_modules", "fusion_model"},
    {"torch.ao.quantization.fuse_modules_qat", "fusion_model"},
    {"torch.quantization.fuse_modules", "fusion_model"},
    {"torch.nn.parallel.DistributedDataParallel", "distributed_model"},
    {"torch.nn.parallel.distributed.DistributedDataParallel", "distributed_model"},
    {"torch.optim.swa_utils.AveragedModel", "averaging_model"},
    {"lightning.", "lightning_model"},
    {"unittest.mock.patch", "mock_model"},
    {"collections.abc.Mapping", "abc_model"},
    {"collections.abc.MutableMapping", "abc_model"},
    {"collections.abc.Sequence", "abc_model"},
    {"collections.abc.MutableSequence", "abc_model"},
    {"collections.ChainMap", "collections_model"},
    {"collections.Counter", "collections_model"},
    {"collections.UserDict", "collections_model"},
    {"collections.UserList", "collections_model"},
    {"collections.deque", "collections_model"},
    {"functools.cmp_to_key", "functools_model"},
    {"functools.singledispatch", "functools_model"},
    {"functools.singledispatchmethod", "functools_model"},
    {"functools.total_ordering", "functools_model"},
    {"warnings.catch_warnings", "warnings_model"},
    {"torch.utils._pytree.tree_flatten", "pytree_model"},
    {"torch.utils._pytree.tree_leaves", "pytree_model"},
    {"torch.utils._pytree.tree_map", "pytree_model"},
    {"torch.utils._pytree.tree_unflatten", "pytree_model"},
    {"torch._subclasses.fake_tensor.FakeTensor", "fake_tensor_model"},
    {"torch._subclasses.FakeTensor", "fake_tensor_model"},
    {"keyword.", "keyword_model"},
    {"torch.jit.isinstance", "jit_model"},
    {"typing.get_args", "typing_model"},
    {"typing.get_origin", "typing_model"},
    {"typing.get_type_hints", "typing_model"},
    {"itertools.", "itertools_model"},
    {"parameterized.", "parameterized_model"},
    {"pytest.", "pytest_model"},
    {"unittest.", "unittest_model"},
    {"absl.testing.absltest.", "unittest_model"},
    {"absl.testing.parameterized.TestCase", "unittest_model"},
    {"absl.testing.parameterized.", "parameterized_model"},
    {"argparse.", "argparse_model"},
    {"absl.flags.", "absl_model"},
    {"absl.app.", "absl_model"},
    {"absl.logging.", "absl_model"},
    {"click.", "click_model"},
    {"typer.", "typer_model"},
    {"tyro.", "tyro_model"},
    {"gin.", "gin_model"},
    {"gin.config.", "gin_model"},
    {"ast.", "ast_model"},
    {"attrs.", "attrs_model"},
    {"attr.", "attrs_model"},
    {"pydantic.", "pydantic_model"},
    {"pydantic.fields.", "pydantic_model"},
    {"pydantic.v1.", "pydantic_model"},
    {"configparser.", "configparser_model"},
    {"dotenv.load_dotenv", "dotenv_model"},
    {"hydra.", "hydra_model"},
    {"hydra.utils.", "hydra_model"},
    {"hydra.core.config_store.", "hydra_model"},
    {"hydra.experimental.", "hydra_model"},
    {"hyperpyyaml.", "hyperpyyaml_model"},
    {"hyperpyyaml.core.", "hyperpyyaml_model"},
    {"importlib.machinery.", "importlib_model"},
    {"importlib.resources.", "importlib_model"},
    {"importlib.util.", "importlib_model"},
    {"imp.load_source", "importlib_model"},
    {"pkg_resources.resource_filename", "importlib_model"},
    {"pkgutil.", "importlib_model"},
    {"runpy.run_path", "importlib_model"},
    {"torch.hub.load", "importlib_model"},
    {"io.", "io_model"},
    {"codecs.open", "io_model"},
    {"tempfile.", "io_model"},
    {"json.", "json_model"},
    {"json.decoder.", "json_model"},
    {"omegaconf.", "omegaconf_model"},
    {"omegaconf.base.", "omegaconf_model"},
    {"omegaconf.basecontainer.", "omegaconf_model"},
    {"omegaconf.dictconfig.", "omegaconf_model"},
    {"omegaconf.errors.", "omegaconf_model"},
    {"omegaconf.listconfig.", "omegaconf_model"},
    {"omegaconf.omegaconf.", "omegaconf_model"},
    {"pathlib.", "pathlib_model"},
    {"os.PathLike", "pathlib_model"},
    {"os.scandir", "pathlib_model"},
    {"os.walk", "pathlib_model"},
    {"packaging.version.", "version_model"},
    {"packaging.requirements.", "version_model"},
    {"packaging.specifiers.", "version_model"},
    {"distutils.version.", "version_model"},
    {"importlib.metadata.", "version_model"},
    {"importlib_metadata.", "version_model"},
    {"pkg_resources.parse_version", "version_model"},
    {"tqdm.", "progress_model"},
    {"tqdm.auto.", "progress_model"},
    {"loguru.", "progress_model"},
    {"rich.", "rich_model"},
    {"rich.console.", "rich_model"},
    {"rich.pretty.", "rich_model"},
    {"rich.progress.", "rich_model"},
    {"rich.traceback.", "rich_model"},
    {"shlex.split", "shlex_model"},
    {"ruamel.yaml.", "ruamel_model"},
    {"safetensors.torch.", "safetensors_model"},
    {"string.", "string_model"},
    {"sys.path", "sys_model"},
    {"sys.version_info", "sys_model"},
    {"tomllib.", "toml_model"},
    {"toml.", "toml_model"},
    {"tomli.", "toml_model"},
    {"torch.nn.common_types.", "common_types_model"},
    {"weakref.", "weakref_model"},
    {"_tensorflow.", "tensorflow_model"},
    {"threading.", "threading_model"},
    {"contextvars.ContextVar", "threading_model"},
    {"bisect.", "bisect_model"},
    {"jinja2.", "jinja_model"},
    {"opt_einsum_fx.", "opt_einsum_fx_model"},
    {"typeguard.", "typeguard_model"},
    {"typing.ForwardRef", "typing_model"},
    {"typing._eval_type", "typing_model"},
    {"operator.", "operator_model"},
    {"torch.fx.", "fx_model"},
    {"torch.fx.graph.", "fx_model"},
    {"torch.fx.graph_module.", "fx_model"},
    {"torch.fx.node.", "fx_model"},
    {"torch.fx.proxy.", "fx_model"},
    {"uuid.uuid4", "uuid_model"},
    {"yacs.config.", "yacs_model"},
    {"yaml.", "yaml_model"},
    {"yaml.constructor.", "yaml_model"},
    {"yaml.error.", "yaml_model"},
    {"yaml.loader.", "yaml_model"},
    {"yaml.nodes.", "yaml_model"},
    {"yaml.resolver.", "yaml_model"},
});

/// The classes and functions of these modules that are too slow to run, or that work on Python's
/// syntax trees.
constexpr std::array replacements = std::to_array<Export>({
    {"gym.spaces.box.", "spaces_model"},
    {"gym.spaces.space.", "spaces_model"},
    {"gymnasium.spaces.box.", "spaces_model"},
    {"gymnasium.spaces.space.", "spaces_model"},
    {"huggingface_hub.", "hub_model"},
    {"huggingface_hub.file_download.", "hub_model"},
    {"ml_collections.config_flags.config_flags.", "absl_model"},
    {"mmengine.config.config.", "mmengine_model"},
    {"mmcv.utils.config.", "mmengine_model"},
    {"monai.bundle.config_item.", "monai_model"},
});

/// These have an empty stand-in. Following their source takes seconds, and ends in unknown values.
constexpr WordList unread_packages{"matplotlib numba pandas seaborn sklearn sympy"};
/// Likewise. Of SciPy, only `constants` is of use without its native code.
constexpr WordList unread_subpackages{
    "google.protobuf scipy.fft scipy.integrate scipy.interpolate scipy.io scipy.linalg"
    " scipy.ndimage scipy.optimize scipy.signal scipy.sparse scipy.spatial scipy.special"
    " scipy.stats"};

/// Parsed when it is first needed, once for all threads.
struct StandIn {
  std::unique_ptr<SourceFile> source;
  std::unique_ptr<syntax::Tree> tree;
};

/// Null if there is no such file.
const syntax::Tree* stand_in_tree(std::string_view file) {
  static Memo<StandIn> parsed;
  const auto parse = [&]() -> StandIn {
    const auto files = embedded::stand_ins();
    const auto found = std::ranges::find(files, std::string(file) + ".py", &embedded::File::name);
    if (found == files.end()) return {};
    auto source = std::make_unique<SourceFile>(std::string(file), std::string(found->contents));
    auto tree = syntax::parse(*source, Span{});
    return {std::move(source), std::move(tree)};
  };
  return parsed.get(file, parse).tree.get();
}

Value stand_in_global(Interpreter& in, std::string_view file, std::string_view name);

/// A stand-in imports only libraries, other stand-ins and the functions that `_host.pyi` declares.
void bind_imports(Interpreter& in, Scope& globals, const ast::Stmt& statement) {
  const auto* const from = statement.as<ast::ImportFrom>();
  for (const ast::ImportedName& imported : from ? from->names : statement.to<ast::Import>().names) {
    const std::string_view name = from ? imported.name.text : name_bound_by(imported);
    Value value = nullptr;
    if (from == nullptr) {
      value = find_library_value(in, name);
    } else if (stand_in_tree(from->module)) {
      value = stand_in_global(in, from->module, name);
    } else {
      value = find_library_value(in, from->module, name);
    }
    bind_name(in, globals, name_bound_by(imported), value);
  }
}

/// Makes it a library's class, whose source is not the compiler's to read.
void publish(Interpreter& in, Class& cls, std::string_view file) {
  std::string_view home = "builtins.";
  for (const auto rows :
       {std::span<const Export>(exports), std::span<const Export>(replacements)}) {
    if (const auto row = std::ranges::find(rows, file, &Export::file); row != rows.end())
      home = row->name;
  }
  cls.name.insert(0, home.substr(0, home.rfind('.') + 1));
  cls.is_library = true;
  cls.definition = nullptr;
  cls.facts = class_facts(cls.name);
  in.libraries().classes[cls.name] = &cls;
}

/// Runs the file as an import, so that it serves every path.
Scope& run_stand_in(Interpreter& in, std::string_view file) {
  const Override nowhere(in.here, {});
  const ImportContext context(in);
  Scope& globals = *blank_module(in, std::string(file)).globals;
  in.libraries().stand_ins[file] = &globals;
  globals.module->has_started = true;
  for (const ast::Stmt* statement : stand_in_tree(file)->body) {
    const auto* const cls = statement->as<ast::ClassDef>();
    if (statement->is<ast::Import>() || statement->is<ast::ImportFrom>()) {
      bind_imports(in, globals, *statement);
    } else if (cls) {
      // Most programs use little of a library.
      bind_lazily(globals, cls->name.text, *statement);
    } else {
      execute(in, globals, *statement);
    }
  }
  return globals;
}

Value stand_in_global(Interpreter& in, std::string_view file, std::string_view name) {
  Scope* const running = in.libraries().stand_ins.get(file);
  return find_local(in, running ? *running : run_stand_in(in, file), name);
}

/// Empty if no stand-in would define it.
std::string_view file_exporting(std::string_view dotted_name) {
  static const auto files = [] {
    NameTable<std::string_view> by_name;
    for (const Export& row : exports) {
      if (!by_name.contains(row.name)) by_name.add(row.name) = row.file;
    }
    for (const Export& row : replacements) by_name[row.name] = row.file;
    return by_name;
  }();
  const std::string_view own = files.get(dotted_name);
  return own.empty() ? files.get(dotted_name.substr(0, dotted_name.rfind('.') + 1)) : own;
}

Value exported(Interpreter& in, std::string_view dotted_name) {
  const std::string_view file = file_exporting(dotted_name);
  Value value = file.empty() ? nullptr : stand_in_global(in, file, last_name(dotted_name));
  // What it imports for its own use is not its to give.
  return value && !value->is<External>() ? value : nullptr;
}

}  // namespace

void define_stand_in_class(Interpreter& in, Scope& globals, const ast::ClassDef& definition) {
  const Override nowhere(in.here, {});
  execute(in, globals, definition);
  publish(in, need<Class>(find_local(in, globals, definition.name.text)), globals.module->name);
}

bool has_stand_in(std::string_view package) {
  static const auto packages = [] {
    NameTable<bool> names;
    for (const Export& row : exports) {
      const std::string_view name = package_of(row.name);
      names[name] = !is_standard_module(name) && !is_modelled_package(name);
    }
    for (const std::string_view name : unread_packages.words()) names[name] = true;
    return names;
  }();
  return packages.get(package);
}

bool is_unread_subpackage(std::string_view dotted_name) {
  return unread_subpackages.contains(dotted_name);
}

bool may_have_stand_in(std::string_view dotted_name) {
  return !file_exporting(dotted_name).empty();
}

Value find_stand_in(Interpreter& in, std::string_view dotted_name) {
  Value value = exported(in, dotted_name);
  return value && !value->is<Function>() ? value : nullptr;
}

Value replacing_stand_in(Interpreter& in, std::string_view module, std::string_view name) {
  const auto row = std::ranges::find_if(replacements, [&](const Export& candidate) {
    return candidate.name.size() == module.size() + 1 && candidate.name.starts_with(module);
  });
  Value value = row == replacements.end() ? nullptr : exported(in, Joined{row->name, name});
  return value && value->is<Function>() ? handler_value(in, Joined{row->name, name}) : value;
}

Value call_stand_in(Interpreter& in, std::string_view dotted_name, const Arguments& arguments) {
  Value function = exported(in, dotted_name);
  return function ? call(in, function, arguments) : nullptr;
}

}  // namespace scriptlint::eval

#include "app/server/server.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "app/server/documents.h"
#include "app/server/positions.h"
#include "reporters/json_value.h"

namespace scriptlint::app {
namespace {

/// From JSON-RPC 2.0 and LSP 3.17.
enum ErrorCode : int {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  not_initialized = -32002,
};
constexpr int whole_text_sync = 1;
constexpr int error_level = 1;
constexpr int warning_level = 2;

/// The JSON library copies values by recursion.
constexpr int deepest_json = 64;

struct Refusal {
  ErrorCode code;
  std::string message;
};

Json parse_message(std::string_view text) {
  try {
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > deepest_json) throw Refusal{parse_error, "the message is nested too deeply"};
      return true;
    });
  } catch (const Json::exception& error) {
    throw Refusal{parse_error, error.what()};
  }
}

Json range_of(Span span) {
  const auto position = [&](uint32_t offset) -> Json {
    // To the editor a notebook's file is JSON.
    const Cell* cell = span.file->cell_at(offset);
    const EditorPosition place =
        cell ? EditorPosition{cell->line_in_file - 1} : editor_position(*span.file, offset);
    return {{"line", place.line}, {"character", place.character}};
  };
  return {{"start", position(span.begin)}, {"end", position(span.end)}};
}

EditorPosition position_from(const Json& position) {
  const auto number = [&](const char* key) {
    if (!position.at(key).is_number_unsigned()) throw Refusal{invalid_params, "not a position"};
    return position.at(key).get<uint32_t>();
  };
  return {number("line"), number("character")};
}

/// Empty for a document that is no file, such as an untitled one.
std::string path_in(const Json& params) {
  return path_of_uri(params.at("textDocument").at("uri").get<std::string>()).value_or("");
}

std::vector<std::string> folders_in(const Json& list) {
  std::vector<std::string> folders;
  for (const Json& folder : list) {
    if (!folder.at("uri").is_string()) continue;
    if (auto path = path_of_uri(folder.at("uri").get<std::string>())) folders.push_back(*path);
  }
  return folders;
}

bool has_capability(const Json& params, const char* pointer) {
  const Json::json_pointer place(std::string("/capabilities") + pointer);
  return params.contains(place) && params.at(place) == true;
}

}  // namespace

class Server::Session {
 public:
  enum class Stage : uint8_t { New, Running, ShutDown };

  Session(const FileSystem& files, Preferences preferences, unsigned threads, Send send)
      : documents_(files, std::move(preferences), threads), send_(std::move(send)) {}

  void receive(std::string_view text) {
    // Null where the id cannot be made out; empty for a notification, which gets no answer.
    std::optional<Json> id = Json();
    try {
      const Json message = parse_message(text);
      if (!message.is_object()) throw Refusal{invalid_request, "a message must be an object"};
      if (message.contains("result") || message.contains("error")) return;
      if (!message.contains("method")) throw Refusal{invalid_request, "the method is missing"};
      id = message.contains("id") ? std::optional(message["id"]) : std::nullopt;
      const std::string method = message["method"];
      const Json params = message.value("params", Json());
      if (id) {
        send({{"id", *id}, {"result", answer(method, params)}});
      } else {
        take_notice(method, params);
      }
    } catch (const Refusal& refusal) {
      refuse(id, refusal);
    } catch (const Json::exception& error) {
      refuse(id, {invalid_params, error.what()});
    } catch (const std::exception& error) {
      refuse(id, {internal_error, error.what()});
    }
  }

  void publish() {
    if (stage != Stage::Running || !std::exchange(has_news_, false)) return;
    try {
      const Report& report = documents_.report();
      publish_diagnostics(report);
      show_failures(report.failures);
    } catch (const std::exception& error) {
      show_failures({{"", std::string("internal error: ") + error.what()}});
    }
  }

  Stage stage = Stage::New;
  bool has_exited = false;

 private:
  void send(Json message) const {
    message["jsonrpc"] = "2.0";
    send_(to_text(message, -1));
  }

  void notify(std::string_view method, Json params) const {
    send({{"method", method}, {"params", std::move(params)}});
  }

  void refuse(const std::optional<Json>& id, const Refusal& refusal) const {
    if (id) {
      send({{"id", *id}, {"error", {{"code", refusal.code}, {"message", refusal.message}}}});
    } else {
      notify("window/logMessage", {{"type", warning_level}, {"message", refusal.message}});
    }
  }

  Json answer(const std::string& method, const Json& params) {
    if (stage == Stage::New) {
      if (method == "initialize") return initialize(params);
      throw Refusal{not_initialized, "the server is not initialized"};
    }
    if (stage == Stage::ShutDown) throw Refusal{invalid_request, "the server is shut down"};
    if (method == "initialize") throw Refusal{invalid_request, "the server is initialized"};
    if (method == "textDocument/hover") return hover(params);
    if (method == "textDocument/codeAction") return code_actions(params);
    if (method != "shutdown") throw Refusal{method_not_found, "no such method: " + method};
    stage = Stage::ShutDown;
    return nullptr;
  }

  void take_notice(const std::string& method, const Json& params) {
    if (method == "exit") has_exited = true;
    if (stage != Stage::Running) return;
    if (method == "textDocument/didOpen") {
      update(params, params.at("textDocument").at("text"));
    } else if (method == "textDocument/didChange") {
      if (documents_.find(path_in(params)) == nullptr) return;
      for (const Json& change : params.at("contentChanges")) {
        if (change.contains("range")) throw Refusal{invalid_params, "send the whole text"};
        update(params, change.at("text"));
      }
    } else if (method == "textDocument/didClose") {
      documents_.close(path_in(params));
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles" ||
               method == "workspace/didChangeConfiguration") {
      documents_.invalidate();
    } else if (method == "workspace/didChangeWorkspaceFolders") {
      for (const std::string& path : folders_in(params.at("event").at("removed"))) {
        documents_.remove_folder(path);
      }
      for (const std::string& path : folders_in(params.at("event").at("added"))) {
        documents_.add_folder(path);
      }
    } else {
      if (method == "initialized" && can_watch_files_) watch_files();
      return;
    }
    has_news_ = true;
  }

  Json initialize(const Json& params) {
    can_watch_files_ =
        has_capability(params, "/workspace/didChangeWatchedFiles/dynamicRegistration");
    if (params.is_object()) {
      Json folders = params.value("workspaceFolders", Json());
      if (folders.empty()) folders = Json::array({{{"uri", params.value("rootUri", Json())}}});
      for (const std::string& path : folders_in(folders)) documents_.add_folder(path);
    }
    stage = Stage::Running;
    const Json folder_support{{"supported", true}, {"changeNotifications", true}};
    const Json sync{{"openClose", true}, {"change", whole_text_sync}, {"save", true}};
    return {{"capabilities",
             {{"positionEncoding", "utf-16"},
              {"textDocumentSync", sync},
              {"hoverProvider", true},
              {"workspace", {{"workspaceFolders", folder_support}}},
              {"codeActionProvider", {{"codeActionKinds", Json::array({"quickfix"})}}}}},
            {"serverInfo", {{"name", "scriptlint"}, {"version", SCRIPTLINT_VERSION}}}};
  }

  void watch_files() const {
    const Json watcher{{"globPattern", "**/*.{py,ipynb,yaml,yml,json,toml,ini,cfg,lock,txt}"}};
    const Json registration{{"id", "files"},
                            {"method", "workspace/didChangeWatchedFiles"},
                            {"registerOptions", {{"watchers", Json::array({watcher})}}}};
    send({{"id", "watch"},
          {"method", "client/registerCapability"},
          {"params", {{"registrations", Json::array({registration})}}}});
  }

  void update(const Json& params, const Json& text) {
    const std::string path = path_in(params);
    if (path.empty()) return;
    const Json& document = params.at("textDocument");
    if (!document.at("version").is_number_integer()) throw Refusal{invalid_params, "not a version"};
    documents_.update(path, {document.at("uri"), document.at("version")}, text);
    edited_.insert(path);
  }

  Json diagnostic_object(const Diagnostic& diagnostic) const {
    std::string message = diagnostic.message;
    Json related = Json::array();
    for (const Note& note : diagnostic.notes) {
      if (!note.span) {
        message += "\nnote: " + note.message;
        continue;
      }
      const Json location{{"uri", documents_.uri_of(note.span.file->path())},
                          {"range", range_of(note.span)}};
      related.push_back({{"location", location}, {"message", note.message}});
    }
    if (!diagnostic.help.empty()) message += "\nhelp: " + diagnostic.help;
    return {{"range", range_of(diagnostic.span)},
            {"severity", diagnostic.severity == Severity::Error ? error_level : warning_level},
            {"code", diagnostic.rule},
            {"source", "scriptlint"},
            {"message", message},
            {"relatedInformation", std::move(related)}};
  }

  /// Sends a file's diagnostics when it was edited or they have changed, even to none.
  void publish_diagnostics(const Report& report) {
    std::map<std::string, Json> present;
    for (const Diagnostic& diagnostic : report.diagnostics) {
      present[diagnostic.span.file->path()].push_back(diagnostic_object(diagnostic));
    }
    std::set<std::string> due = std::exchange(edited_, {});
    for (const auto& [path, diagnostics] : present) {
      if (published_[path] != diagnostics) due.insert(path);
    }
    for (const auto& [path, diagnostics] : published_) {
      if (!present.contains(path)) due.insert(path);
    }
    for (const std::string& path : due) {
      Json params{{"uri", documents_.uri_of(path)},
                  {"diagnostics", present.contains(path) ? present[path] : Json::array()}};
      if (const auto* document = documents_.find(path)) params["version"] = document->version;
      notify("textDocument/publishDiagnostics", std::move(params));
    }
    published_ = std::move(present);
  }

  /// Each is shown once, and not again for every keystroke while it lasts.
  void show_failures(const std::vector<Failure>& failures) {
    std::set<std::string> present;
    for (const Failure& failure : failures) {
      const std::string text = fmt::format("scriptlint: {}{}{}", failure.path,
                                           failure.path.empty() ? "" : ": ", failure.message);
      if (present.insert(text).second && !shown_.contains(text)) {
        notify("window/showMessage", {{"type", error_level}, {"message", text}});
      }
    }
    shown_ = std::move(present);
  }

  Json hover(const Json& params) {
    const std::string path = path_in(params);
    const EditorPosition position = position_from(params.at("position"));
    if (documents_.find(path) == nullptr) return nullptr;

    const std::vector<script::TypedName>& names = documents_.types_in(path).typed_names;
    if (names.empty()) return nullptr;
    const uint32_t offset = offset_at(*names.front().span.file, position);
    Span innermost;
    for (const script::TypedName& name : names) {
      const bool is_under = name.span.begin <= offset && offset < name.span.end;
      if (is_under && (!innermost || innermost.contains(name.span))) innermost = name.span;
    }
    if (!innermost) return nullptr;

    // Instances that were built with different arguments may give one name different types.
    std::set<std::string_view> types;
    std::string lines;
    for (const script::TypedName& name : names) {
      if (name.span != innermost || !types.insert(name.type).second) continue;
      lines += fmt::format("{}{}: {}", lines.empty() ? "" : "\n", innermost.text(), name.type);
    }
    return {{"contents", {{"language", "python"}, {"value", lines}}},
            {"range", range_of(innermost)}};
  }

  Json code_actions(const Json& params) {
    const std::string path = path_in(params);
    const uint32_t first_line = position_from(params.at("range").at("start")).line;
    const uint32_t last_line = position_from(params.at("range").at("end")).line;
    Json actions = Json::array();
    const Json only = params.at("context").value("only", Json());
    if (only.is_array() && std::find(only.begin(), only.end(), "quickfix") == only.end()) {
      return actions;
    }
    for (const Diagnostic& diagnostic : documents_.report().diagnostics) {
      const Span span = diagnostic.span;
      if (diagnostic.fix && span.file->path() == path &&
          diagnostic.fix->edits.front().span.file->cells().empty() &&
          editor_position(*span.file, span.begin).line <= last_line &&
          editor_position(*span.file, span.end).line >= first_line) {
        actions.push_back(quick_fix(diagnostic));
      }
    }
    return actions;
  }

  Json quick_fix(const Diagnostic& diagnostic) const {
    const Fix& fix = *diagnostic.fix;
    Json changes = Json::object();
    for (const Edit& edit : fix.edits) {
      changes[documents_.uri_of(edit.span.file->path())].push_back(
          {{"range", range_of(edit.span)}, {"newText", edit.replacement}});
    }
    return {{"title", fix.is_safe ? fix.title : fix.title + " (unsafe)"},
            {"kind", "quickfix"},
            {"diagnostics", Json::array({diagnostic_object(diagnostic)})},
            {"isPreferred", fix.is_safe},
            {"edit", {{"changes", std::move(changes)}}}};
  }

  Documents documents_;
  Send send_;
  bool can_watch_files_ = false;
  bool has_news_ = false;
  std::set<std::string> edited_;
  /// The diagnostics that the client holds, by path.
  std::map<std::string, Json> published_;
  std::set<std::string> shown_;
};

Server::Server(const FileSystem& files, Preferences preferences, unsigned threads, Send send)
    : session_(std::make_unique<Session>(files, std::move(preferences), threads, std::move(send))) {
}

Server::~Server() = default;

void Server::receive(std::string_view message) { session_->receive(message); }

void Server::publish() { session_->publish(); }

bool Server::is_shut_down() const { return session_->stage == Session::Stage::ShutDown; }

bool Server::has_exited() const { return session_->has_exited; }

}  // namespace scriptlint::app

#include "app/server/server.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "analyzer/source/notebook.h"
#include "app/server/documents.h"
#include "app/server/lenses.h"
#include "app/server/open_notebook.h"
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

Json range_of(const Documents::Location& location) {
  return range_between(location.start, location.end);
}

std::string uri_in(const Json& params, const char* document = "textDocument") {
  return params.at(document).at("uri");
}

bool is_before(EditorPosition a, EditorPosition b) {
  return std::pair(a.line, a.character) < std::pair(b.line, b.character);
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
    } catch (const std::invalid_argument& error) {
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
      refresh_lenses(report);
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

  /// We have no use for the answer.
  void request(std::string_view method, Json params = {}) {
    Json message{{"id", ++last_request_}, {"method", method}};
    if (!params.is_null()) message["params"] = std::move(params);
    send(std::move(message));
  }

  /// Empty for a document that is no file, such as an untitled one.
  std::string path_in(const Json& params, const char* document = "textDocument") const {
    return documents_.path_of(uri_in(params, document));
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
    if (method == "textDocument/codeLens") return code_lenses(params);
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
    } else if (method == "notebookDocument/didOpen") {
      update_notebook(params, opened_cells(params));
    } else if (method == "notebookDocument/didChange") {
      const auto* const notebook = documents_.find(path_in(params, "notebookDocument"));
      if (notebook != nullptr)
        update_notebook(params, changed_cells(notebook->cells, params.at("change")));
    } else if (method == "notebookDocument/didClose") {
      documents_.close(path_in(params, "notebookDocument"));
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
    can_refresh_lenses_ = has_capability(params, "/workspace/codeLens/refreshSupport");
    if (params.is_object()) {
      Json folders = params.value("workspaceFolders", Json());
      if (folders.empty()) folders = Json::array({{{"uri", params.value("rootUri", Json())}}});
      for (const std::string& path : folders_in(folders)) documents_.add_folder(path);
    }
    stage = Stage::Running;
    const Json folder_support{{"supported", true}, {"changeNotifications", true}};
    const Json sync{{"openClose", true}, {"change", whole_text_sync}, {"save", true}};
    const Json notebooks{{"notebook", {{"scheme", "file"}, {"pattern", "**/*.ipynb"}}}};
    return {{"capabilities",
             {{"positionEncoding", "utf-16"},
              {"textDocumentSync", sync},
              {"notebookDocumentSync", {{"notebookSelector", Json::array({notebooks})}}},
              {"hoverProvider", true},
              {"codeLensProvider", Json::object()},
              {"workspace", {{"workspaceFolders", folder_support}}},
              {"codeActionProvider", {{"codeActionKinds", Json::array({"quickfix"})}}}}},
            {"serverInfo", {{"name", "scriptlint"}, {"version", SCRIPTLINT_VERSION}}}};
  }

  void watch_files() {
    const Json watcher{{"globPattern", "**/*.{py,ipynb,yaml,yml,json,toml,ini,cfg,gin,lock,txt}"}};
    const Json registration{{"id", "files"},
                            {"method", "workspace/didChangeWatchedFiles"},
                            {"registerOptions", {{"watchers", Json::array({watcher})}}}};
    request("client/registerCapability", {{"registrations", Json::array({registration})}});
  }

  void update(const Json& params, const Json& text) {
    const std::string path = path_in(params);
    if (path.empty()) return;
    const Json& document = params.at("textDocument");
    if (!document.at("version").is_number_integer()) throw Refusal{invalid_params, "not a version"};
    documents_.update(path, {document.at("uri"), document.at("version")}, text);
    edited_.insert(uri_in(params));
  }

  void update_notebook(const Json& params, std::vector<OpenCell> cells) {
    const std::string path = path_in(params, "notebookDocument");
    if (!is_notebook(path)) return;
    std::string bytes = notebook_bytes(cells);
    documents_.update(path, {.uri = uri_in(params, "notebookDocument"), .cells = std::move(cells)},
                      std::move(bytes));
  }

  Json diagnostic_object(const Diagnostic& diagnostic) const {
    std::string message = diagnostic.message;
    Json related = Json::array();
    for (const Note& note : diagnostic.notes) {
      if (!note.span) {
        message += "\nnote: " + note.message;
        continue;
      }
      const Documents::Location at = documents_.location_of(note.span);
      const Json location{{"uri", at.uri}, {"range", range_of(at)}};
      related.push_back({{"location", location}, {"message", note.message}});
    }
    if (!diagnostic.help.empty()) message += "\nhelp: " + diagnostic.help;
    return {{"range", range_of(documents_.location_of(diagnostic.span))},
            {"severity", diagnostic.severity == Severity::Error ? error_level : warning_level},
            {"code", diagnostic.rule},
            {"source", "scriptlint"},
            {"message", message},
            {"relatedInformation", std::move(related)}};
  }

  /// Sends a document's diagnostics when it was edited or they have changed, even to none.
  void publish_diagnostics(const Report& report) {
    std::map<std::string, Json> present;
    for (const Diagnostic& diagnostic : report.diagnostics) {
      present[documents_.location_of(diagnostic.span).uri].push_back(diagnostic_object(diagnostic));
    }
    std::set<std::string> due = std::exchange(edited_, {});
    for (const auto& [uri, diagnostics] : present) {
      if (published_[uri] != diagnostics) due.insert(uri);
    }
    // These go first, since a file that was just opened or closed may have had another spelling.
    for (const auto& [uri, diagnostics] : published_) {
      if (present.contains(uri)) continue;
      due.erase(uri);
      publish_for(uri, Json::array());
    }
    for (const std::string& uri : due)
      publish_for(uri, present.contains(uri) ? present[uri] : Json::array());
    published_ = std::move(present);
  }

  void publish_for(const std::string& uri, const Json& diagnostics) const {
    Json params{{"uri", uri}, {"diagnostics", diagnostics}};
    const auto* const document = documents_.find(documents_.path_of(uri));
    if (document != nullptr && document->cells.empty()) params["version"] = document->version;
    notify("textDocument/publishDiagnostics", std::move(params));
  }

  /// An edit to one file may change the verdict that another shows.
  void refresh_lenses(const Report& report) {
    if (!can_refresh_lenses_) return;
    std::string titles;
    for (const Lens& lens : verdict_lenses(report)) titles += lens.title + '\n';
    if (std::exchange(lens_titles_, titles) != titles) request("workspace/codeLens/refresh");
  }

  Json code_lenses(const Json& params) {
    const std::string uri = uri_in(params);
    Json lenses = Json::array();
    for (const Lens& lens : verdict_lenses(documents_.report())) {
      const Documents::Location at = documents_.location_of(lens.span);
      if (at.uri != uri) continue;
      // With no command, a lens is plain text.
      lenses.push_back({{"range", range_between(at.start, at.start)},
                        {"command", {{"title", lens.title}, {"command", ""}}}});
    }
    return lenses;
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
    const std::string uri = uri_in(params);
    Span innermost;
    for (const script::TypedName& name : names) {
      const Documents::Location at = documents_.location_of(name.span);
      const bool is_under =
          at.uri == uri && !is_before(position, at.start) && is_before(position, at.end);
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
            {"range", range_of(documents_.location_of(innermost))}};
  }

  Json code_actions(const Json& params) {
    const std::string uri = uri_in(params);
    const uint32_t first_line = position_from(params.at("range").at("start")).line;
    const uint32_t last_line = position_from(params.at("range").at("end")).line;
    Json actions = Json::array();
    const Json only = params.at("context").value("only", Json());
    if (only.is_array() && std::find(only.begin(), only.end(), "quickfix") == only.end()) {
      return actions;
    }
    for (const Diagnostic& diagnostic : documents_.report().diagnostics) {
      const Documents::Location at = documents_.location_of(diagnostic.span);
      if (!diagnostic.fix || at.uri != uri || at.start.line > last_line || at.end.line < first_line)
        continue;
      if (Json changes = documents_.changes_for(*diagnostic.fix); !changes.empty())
        actions.push_back(quick_fix(diagnostic, std::move(changes)));
    }
    return actions;
  }

  Json quick_fix(const Diagnostic& diagnostic, Json changes) const {
    const Fix& fix = *diagnostic.fix;
    return {{"title", fix.is_safe ? fix.title : fix.title + " (unsafe)"},
            {"kind", "quickfix"},
            {"diagnostics", Json::array({diagnostic_object(diagnostic)})},
            {"isPreferred", fix.is_safe},
            {"edit", {{"changes", std::move(changes)}}}};
  }

  Documents documents_;
  Send send_;
  bool can_watch_files_ = false;
  bool can_refresh_lenses_ = false;
  int64_t last_request_ = 0;
  bool has_news_ = false;
  std::string lens_titles_;
  std::set<std::string> edited_;
  /// The diagnostics that the client holds, by URI.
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

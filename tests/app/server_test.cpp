#include "app/server/server.h"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "app/server/positions.h"

namespace scriptlint::app {
namespace {

struct Client {
  Overlay files;
  std::vector<nlohmann::json> received;
  Server server{files, {"/"}, 1, [this](const std::string& text) {
                  received.push_back(nlohmann::json::parse(text));
                }};

  /// The code of the error in answer, or zero.
  int error_for(std::string_view message) {
    received.clear();
    server.receive(message);
    REQUIRE(received.size() == 1);
    return received.front().value("/error/code"_json_pointer, 0);
  }
};

TEST_CASE("positions count UTF-16 units, and are clamped") {
  const SourceFile file("/a.py", "a\né😀b\n");
  CHECK(editor_position(file, 8).line == 1);
  CHECK(editor_position(file, 8).character == 3);
  CHECK(offset_at(file, {1, 3}) == 8);
  CHECK(offset_at(file, {1, 2}) == 4);
  CHECK(offset_at(file, {0, 99}) == 1);
  CHECK(offset_at(file, {99, 0}) == 10);
}

TEST_CASE("only a local file URI is a path") {
  CHECK(path_of_uri("file:///a%20b/%C3%A9.py") == "/a b/é.py");
  CHECK(path_of_uri("file:/a/../b.py") == "/b.py");
  for (const char* other :
       {"untitled:1", "file://host/a.py", "file:///a%00", "file:///%zz", "file://"}) {
    CHECK_FALSE(path_of_uri(other).has_value());
  }
}

TEST_CASE_METHOD(Client, "the server keeps to the life cycle, and outlives bad messages") {
  CHECK(error_for(R"({"id": 1, "method": "shutdown"})") == -32002);
  CHECK(error_for(R"({"id": 2, "method": "initialize", "params": {}})") == 0);
  CHECK(error_for("{\xff") == -32700);
  CHECK(error_for(std::string(100000, '[')) == -32700);
  CHECK(error_for("[]") == -32600);
  CHECK(error_for(R"({"id": 3, "method": "unheard/of"})") == -32601);
  CHECK(error_for(R"({"id": 4, "method": "textDocument/hover", "params": 7})") == -32602);
  CHECK(error_for(R"({"id": 5, "method": "shutdown"})") == 0);
  CHECK(error_for(R"({"id": 6, "method": "textDocument/hover"})") == -32600);
  server.receive(R"({"method": "exit"})");
  CHECK(server.has_exited());
  CHECK(server.is_shut_down());
}

TEST_CASE_METHOD(Client, "a faulty configuration is shown once, not for every edit") {
  files.set("/p/scriptlint.toml", "scoep = 'auto'");
  server.receive(R"({"id": 1, "method": "initialize", "params": {}})");
  for (int edit = 0; edit < 3; ++edit) {
    server.receive(R"({"method": "textDocument/didOpen", "params":
        {"textDocument": {"uri": "file:///p/a.py", "version": 1, "text": ""}}})");
    server.publish();
  }
  std::erase_if(received, [](auto& each) { return each["method"] != "window/showMessage"; });
  REQUIRE(received.size() == 1);
  CHECK_THAT(received[0].dump(), Catch::Contains("did you mean `scope`"));
}

}  // namespace
TEST_CASE_METHOD(Client, "a workspace folder is a project, whatever is wrong in another") {
  files.set("/p/export.py", "import torch\nfrom nets.ops import f\ntorch.jit.script(f)\n");
  files.set("/q/scriptlint.toml", "scope =");
  server.receive(R"({"id": 1, "method": "initialize", "params":
      {"workspaceFolders": [{"uri": "file:///p"}, {"uri": "file:///q"}]}})");
  for (const std::string path : {"/p/nets/ops.py", "/q/app.py"}) {
    server.receive(R"({"method": "textDocument/didOpen", "params": {"textDocument":
        {"version": 1, "text": "def f(x): return x.nelement() + 1",
                   "uri"
                   : "file://)" +
                   path + R"("}}})");
  }
  server.publish();
  CHECK_THAT(nlohmann::json(received).dump(),
             Catch::Contains("unknown-member") && Catch::Contains("invalid TOML"));
}

}  // namespace scriptlint::app

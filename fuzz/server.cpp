// The language server's handling of messages, one on each line. It sees no file on disk.

#include "app/server/server.h"

#include "analyzer/source/rows.h"
#include "fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace scriptlint;
  const Overlay files;
  app::Server server(files, {.working_folder = "/project"}, 1, [](const std::string& message) {
    fuzz::require(message.starts_with('{') && message.ends_with('}'), "a message is an object");
  });
  server.receive(R"({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {}})");
  for (const std::string_view message : parts_between(fuzz::as_text(data, size), '\n')) {
    server.receive(message);
    server.publish();
  }
  return 0;
}

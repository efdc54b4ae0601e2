#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "analyzer/source/file_system.h"
#include "app/workspace.h"

namespace scriptlint::app {

/// The language server, apart from how its messages travel.
class Server {
 public:
  /// Takes one JSON-RPC message for the client.
  using Send = std::function<void(const std::string& message)>;

  Server(const FileSystem& files, Preferences preferences, unsigned threads, Send send);
  ~Server();

  /// Handles one JSON-RPC message. Any bytes at all are safe.
  void receive(std::string_view message);
  /// Checks the open documents if anything has changed, and sends the diagnostics that differ.
  void publish();

  bool is_shut_down() const;
  bool has_exited() const;

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace scriptlint::app

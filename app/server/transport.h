#pragma once

#include "app/workspace.h"

namespace scriptlint::app {

/// Serves one client on standard input and output. True when it shut the server down in order.
bool serve_stdio(const Preferences& preferences, unsigned threads);

}  // namespace scriptlint::app

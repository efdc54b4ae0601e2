scriptlint_test(rules app rules fmt::fmt nlohmann_json::nlohmann_json)

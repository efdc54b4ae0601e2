scriptlint_test(app app nlohmann_json::nlohmann_json)

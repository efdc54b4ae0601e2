scriptlint_library(rules PUBLIC source PRIVATE judge project syntax torch types fmt::fmt)
scriptlint_embed(rules rule_pages "${PROJECT_SOURCE_DIR}/docs/rules/*.md")

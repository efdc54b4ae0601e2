scriptlint_library(rules PUBLIC source torch PRIVATE judge project syntax types fmt::fmt)
scriptlint_embed(rules rule_pages "${PROJECT_SOURCE_DIR}/docs/rules/*.md")

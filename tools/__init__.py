"""Development tools. None of this is needed to build or run scriptlint."""

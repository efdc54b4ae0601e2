- id: scriptlint
  name: scriptlint
  description: Check that PyTorch models compile with TorchScript, without running them.
  entry: scriptlint
  language: python
  types_or: [python, jupyter, yaml, json, toml, ini]
  # One process for all the files, so that a finding that several of them lead to is printed once.
  require_serial: true

- id: scriptlint-installed
  name: scriptlint
  description: The same check by the scriptlint that is on the PATH. Nothing is built.
  entry: scriptlint
  language: system
  types_or: [python, jupyter, yaml, json, toml, ini]
  require_serial: true

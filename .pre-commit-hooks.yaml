- id: scriptlint
  name: scriptlint
  description: Check that PyTorch models compile with TorchScript, without running them.
  entry: scriptlint
  language: python
  types_or: [python, jupyter, yaml, json, toml, ini]
  # One process for all the files, so that a finding that several of them lead to is printed once.
  require_serial: true

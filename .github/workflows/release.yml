# Builds and tests what a release consists of, each wheel on its own platform, and keeps the files
# as the run's artifacts. It publishes nothing. cibuildwheel's settings are in pyproject.toml.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: pipx run build --sdist && pipx run twine check --strict dist/*
      - uses: actions/upload-artifact@v4
        with: {name: sdist, path: dist/}

  # So that the program for Windows needs no DLL beside it.
  windows-yaml:
    runs-on: ubuntu-24.04
    container: python:3.12-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && pip install --requirement tools/wheel-requirements.txt
      - run: tools/wheels.sh windows-yaml
      - uses: actions/upload-artifact@v4
        with: {name: windows-yaml, path: build-wheels/yaml/}

  wheels:
    needs: [sdist, windows-yaml]
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, windows-2022, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    defaults:
      run: {shell: bash}
    steps:
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - uses: actions/download-artifact@v4
        with: {name: sdist}
      - if: runner.os == 'Windows'
        uses: actions/download-artifact@v4
        with: {name: windows-yaml, path: yaml}
      - if: runner.os == 'Windows'
        run: |
          yaml=$(cygpath --mixed "$PWD/yaml")
          echo "CMAKE_ARGS=-DYAML_INCLUDE_DIR=$yaml -DYAML_LIBRARY=$yaml/libyaml.a" >>"$GITHUB_ENV"
      - run: pip install cibuildwheel==4.3.5 && cibuildwheel --output-dir dist scriptlint-*.tar.gz
      - uses: actions/upload-artifact@v4
        with: {name: "wheel-${{ matrix.runner }}", path: dist/}

  vscode:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: ./dev vscode
      - uses: actions/upload-artifact@v4
        with: {name: vscode, path: editors/vscode/scriptlint.vsix}

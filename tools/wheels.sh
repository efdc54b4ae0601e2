#!/usr/bin/env bash
# Builds and tests the wheels of every platform, on x86-64 Debian. `./dev wheels` and
# `./dev test-wheels` install what this needs, and then run it.
#
#   wheels.sh build PLATFORM   Leaves its wheel in dist/
#   wheels.sh test PLATFORM    Runs the tests of the binary on the program in that wheel
#   wheels.sh windows-yaml     Leaves build-wheels/yaml/{yaml.h,libyaml.a}
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/build-wheels
PATH=$work/venv/bin:$PATH

declare -A zig_target=([linux-arm64]=aarch64-linux-gnu.2.17 [windows]=x86_64-windows-gnu
  [macos]=aarch64-macos.11.0)
declare -A tag=([linux-arm64]=linux_aarch64 [windows]=win_amd64 [macos]=macosx_11_0_arm64)
declare -A released=([linux]='manylinux*x86_64' [linux-arm64]='manylinux*aarch64'
  [windows]=win_amd64 [macos]='macosx*')

# Prints the address and the name of the release, from apt's own settings.
apt_source() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Identifier: Packages' 'Component: main' \
    "Release: $(. /etc/os-release && echo "$VERSION_CODENAME")" | sed -n 1p
}

# apt-get on that source alone, with lists of its own, so that the system's stay as they are.
private_apt() { # LINE-OF-SOURCES.LIST ARGUMENT...
  mkdir -p "$work/apt/partial"
  echo "$1 $(apt_source) main" >"$work/apt.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/apt.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/apt" -o "Dir::Cache=$work/apt" -o APT::Sandbox::User=root
    -o APT::Architectures::=arm64)
  "${apt[@]}" update
  "${apt[@]}" "${@:2}"
}

# conda-forge has libyaml for Windows only as a DLL, so we compile its makers' source archive.
windows_yaml() (
  [[ ! -f $work/yaml/libyaml.a ]] || return 0
  mkdir -p "$work/yaml" && cd "$work/yaml"
  private_apt deb-src source --download-only libyaml
  echo "fa240dbf262be053f3898006d502d514936c818e422afdcf33921c63bed9bf2e  libyaml_0.2.5.orig.tar.gz" |
    sha256sum --check --quiet
  tar --extract --strip-components=2 --file libyaml_0.2.5.orig.tar.gz --wildcards '*/src/*' '*/yaml.h'
  for part in api parser reader scanner; do
    python -m ziglang cc -target "${zig_target[windows]}" -O2 -g0 -I. -DYAML_DECLARE_STATIC \
      -DYAML_VERSION_{MAJOR=0,MINOR=2,PATCH=5,STRING='"0.2.5"'} -c $part.c -o $part.o
  done
  python -m ziglang ar qcs libyaml.a ./*.o
)

build() {
  local platform=$1 out=$work/$1.out
  rm -rf "$out" dist/*-${released[$platform]}.whl
  if [[ $platform == linux ]]; then
    # The sdist, and then the wheel from the sdist.
    python -m build --outdir "$out" .
    install -D --mode=644 --target-directory=dist "$out"/*.tar.gz
  else
    local settings=("build-dir=$work/$platform" "cmake.args=--toolchain=$PWD/cmake/zig.cmake"
      "cmake.define.SCRIPTLINT_ZIG_TARGET=${zig_target[$platform]}")
    if [[ $platform == windows ]]; then
      windows_yaml
      settings+=(cmake.define.YAML_{INCLUDE_DIR="$work/yaml",LIBRARY="$work/yaml/libyaml.a"})
    fi
    python -m build --wheel --no-isolation --outdir "$out" "${settings[@]/#/-C}" .
    wheel tags --remove --platform-tag "${tag[$platform]}" "$out"/*.whl
  fi
  if [[ $platform == linux* ]]; then
    auditwheel repair --wheel-dir dist "$out"/*.whl
  else
    install -D --mode=644 --target-directory=dist "$out"/*.whl
  fi
  twine check --strict dist/*
}

# Debian with nothing but its essential packages: no compiler, and no Python.
run_in_bare_debian() { # PROGRAM
  local root=$work/debian address release status=0 as_root=()
  ((EUID == 0)) || as_root=(sudo)
  read -r address release < <(apt_source)
  [[ -x $root/bin/sh ]] || "${as_root[@]}" debootstrap --variant=minbase "$release" "$root" "$address"
  [[ ! -e $root/usr/bin/cc ]]
  cp -r "$1" fixtures/classic/optional-result-shape "$root/tmp/"
  "${as_root[@]}" chroot "$root" /tmp/scriptlint /tmp/optional-result-shape >"$work/bare.txt" || status=$?
  ((status == 1))
  grep -F 'error[optional-value]' "$work/bare.txt"
}

run_tests() {
  local platform=$1 folder=$work/$1.test program
  rm -rf "$folder"
  wheel unpack --dest "$folder" dist/*-${released[$platform]}.whl
  program=$(echo "$folder"/*/*.data/scripts/*)
  chmod +x "$program"
  # The tests run `scriptlint` with an empty environment, so this file holds all that it needs.
  local command=("$program")
  if [[ $platform == linux ]]; then
    run_in_bare_debian "$program"
  elif [[ $platform == linux-arm64 ]]; then
    if [[ ! -d $work/arm64 ]]; then
      (cd "$folder" && private_apt 'deb [arch=arm64]' download libc6:arm64)
      dpkg-deb --extract "$folder"/libc6*.deb "$work/arm64"
    fi
    command=("$(command -v qemu-aarch64)" -L "$work/arm64" "$program")
  else
    export WINEPREFIX=$work/wine WINEDEBUG=-all
    mkdir -p "$WINEPREFIX"
    # A server that stays spares each run its start, and holds no test's pipe open.
    wineserver --persistent=60
    wine wineboot --init >/dev/null 2>&1
    trap 'wineserver --kill' EXIT
    command=(env "WINEPREFIX=$WINEPREFIX" WINEDEBUG=-all WINEDLLOVERRIDES=winedbg.exe=d
      LC_ALL=C.UTF-8 wine "$program")
  fi
  printf '#!/bin/sh\nexec %s "$@"\n' "${command[*]@Q}" >"$folder/scriptlint"
  chmod +x "$folder/scriptlint"
  SCRIPTLINT=$folder/scriptlint SCRIPTLINT_PLATFORM=$platform SCRIPTLINT_PEER=$PWD/build/scriptlint \
    build-venv/bin/pytest --quiet -m 'binary and not install' "${@:2}"
}

case ${1:-} in
  build) build "$2" ;;
  test) run_tests "${@:2}" ;;
  windows-yaml) windows_yaml ;;
  *) sed -n '2,7s/^# \?//p' "$0" >&2 && exit 2 ;;
esac

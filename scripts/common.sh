# shellcheck shell=bash
# Set-up steps that the scripts share. Each does nothing when its work is already done.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
conda_build=$build/conda
venv=$build/venv
node_tools=$build/node/node_modules/.bin

# Ends the script with the given lines as its error.
fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Whether the environment of environment.yml is active, wherever the user has made it.
in_conda() {
  [[ ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/g++ && -x $CONDA_PREFIX/bin/grpc_cpp_plugin ]]
}

# Prints the path of micromamba, mamba or conda, or nothing.
conda_program() {
  # A shell's set-up often defines these as functions, and names the program in a variable.
  type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1 || true
}

# Whether a conda environment can work at the given path. conda writes the path without quotes into
# GCC's default options and pkg-config's files, where spaces and most punctuation have a meaning.
is_plain_path() {
  [[ ${1//[\/._+@~-]/} != *[[:space:][:punct:]]* ]]
}

on_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Ends the script because of the given obstacle to apt, and says what works without apt.
fail_without_apt() {
  local script=${0##*/}
  [[ $script =~ ^(build|package|quickstart)$ ]] || script=build
  fail "$1" "To build on any Linux and without root, with libraries from conda-forge, run:" "" \
    "  scripts/with-conda scripts/$script" "" "docs/internals/building.md has the details."
}

# Installs the Debian packages that scripts/packages/NAME.txt lists, for each NAME given.
install_packages() {
  local list package missing=() sudo=()
  for list in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        missing+=("$package")
    done <"$root/scripts/packages/$list.txt"
  done
  ((${#missing[@]})) || return 0
  if ! on_debian_12 || ! command -v apt-get >/dev/null; then
    fail_without_apt "This script installs what it needs with apt on Debian 12, and cannot here."
  fi
  if ((EUID != 0)); then
    sudo=(sudo)
    sudo apt-get --version >/dev/null 2>&1 ||
      fail_without_apt "Installing these packages needs root or sudo: ${missing[*]}"
  fi
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs the examples' languages. One that is on the PATH stays, wherever it came from.
install_languages() {
  command -v go >/dev/null || install_packages go
  { command -v javac && command -v mvn; } >/dev/null || install_packages java
  command -v node >/dev/null || install_packages node
}

# Builds the given CMake targets.
build_targets() {
  install_packages build
  export CCACHE_BASEDIR=$root
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DNATGRAD_WERROR=ON \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold >/dev/null
  cmake --build "$build" --parallel "$(nproc)" --target "$@"
}

# Confines this shell to the active conda environment, and sets the options that so confine CMake.
# pip's build (client/python/server_build.py) calls it too.
use_conda_alone() {
  is_plain_path "$CONDA_PREFIX" ||
    fail "conda's compiler does not work below a path with spaces or special characters, such as" \
      "$CONDA_PREFIX. Make the environment elsewhere, or let scripts/with-conda make it."
  # A cluster's modules would bring in their own compilers, headers and libraries.
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH \
    LD_LIBRARY_PATH LD_RUN_PATH CMAKE_PREFIX_PATH PKG_CONFIG_PATH
  export PATH=$CONDA_PREFIX/bin:$PATH
  conda_options=(
    -DCMAKE_PREFIX_PATH:PATH="$CONDA_PREFIX" -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF
    -DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF -DCMAKE_FIND_USE_PACKAGE_ROOT_PATH=OFF
    -DCMAKE_C_COMPILER="$CONDA_PREFIX/bin/gcc" -DCMAKE_CXX_COMPILER="$CONDA_PREFIX/bin/g++"
  )
}

# Builds the given CMake targets in build/conda, from the active conda environment alone.
build_targets_in_conda() {
  use_conda_alone
  export CCACHE_BASEDIR=$root
  # CMake remembers where it found each library.
  grep -qsxF "CMAKE_PREFIX_PATH:PATH=$CONDA_PREFIX" "$conda_build/CMakeCache.txt" ||
    rm -rf "$conda_build"
  # The prefix maps keep this machine's paths out of the program's messages.
  cmake -S "$root" -B "$conda_build" -G Ninja --log-level=WARNING \
    -DNATGRAD_TESTS=OFF -DNATGRAD_BENCHMARKS=ON "${conda_options[@]}" \
    -DCMAKE_CXX_FLAGS="-ffile-prefix-map='$root'=. -ffile-prefix-map='$CONDA_PREFIX'=conda" \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache >/dev/null
  cmake --build "$conda_build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

# Builds the given CMake targets in build/KIND, where KIND is address or thread.
build_sanitized() {
  install_packages build sanitize
  export CCACHE_BASEDIR=$root
  cmake -S "$root" -B "$build/$1" -G Ninja --log-level=WARNING -DNATGRAD_SANITIZE="$1" \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold >/dev/null
  cmake --build "$build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}"
}

# Installs the Python client and the given requirement files into build/venv.
install_python() {
  local file arguments=()
  install_packages python
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
  for file in "$@"; do arguments+=(--requirement "$root/$file"); done
  "$venv/bin/pip" install --quiet "${arguments[@]}" --editable "$root/client/python"
}

# Installs what scripts/package.json lists, with its programs in $node_tools.
install_node_tools() {
  command -v npm >/dev/null || install_packages node
  [[ -d $node_tools ]] && cmp -s "$root/scripts/package.json" "$build/node/package.json" && return
  install -D -m 644 "$root/scripts/package.json" "$build/node/package.json"
  npm install --prefix "$build/node" --silent --no-audit --no-fund
}

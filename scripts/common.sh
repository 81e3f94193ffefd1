# shellcheck shell=bash
# Set-up steps that the scripts share. Each does nothing when its work is already done.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
venv=$build/venv
node_tools=$build/node/node_modules/.bin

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
  if ! command -v apt-get >/dev/null; then
    echo "These scripts need Debian 12. Elsewhere, install the equivalents of: ${missing[*]}" >&2
    return 1
  fi
  ((EUID == 0)) || sudo=(sudo)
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

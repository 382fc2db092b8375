# shellcheck shell=bash
# Installs what the editor tests and linters need, once. Sourced from the repository's root.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/lacuna-dev

die() {
  echo "error: $*" >&2
  exit 2
}

# conda_tool FOLDER PACKAGE: installs a conda-forge package in $tools/FOLDER.
conda_tool() {
  local prefix=$tools/$1
  [[ $(cat "$prefix/.installed" 2>/dev/null) == "$2" ]] && return
  command -v micromamba >/dev/null || die "micromamba is needed to install $2"
  echo "Installing $2 in $prefix" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$2"
  echo "$2" >"$prefix/.installed"
}

# debian_tool PROGRAM PACKAGE...: installs Debian packages unless the program is on PATH.
debian_tool() {
  local program=$1
  shift
  command -v "$program" >/dev/null && return
  if [[ $EUID != 0 ]] || ! command -v apt-get >/dev/null; then
    die "install $program (on Debian: $*)"
  fi
  echo "Installing $*" >&2
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

node_modules() {
  command -v npm >/dev/null || die "install Node.js 20 or later, with npm"
  local installed=editors/vscode/node_modules/.installed
  cmp -s editors/vscode/package-lock.json "$installed" && return
  npm ci --prefix editors/vscode --ignore-scripts --loglevel=error
  cp editors/vscode/package-lock.json "$installed"
}

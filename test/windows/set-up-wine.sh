#!/bin/sh
# Fills a cache folder with all that the Windows scenario needs under Wine. What is already there is kept.
# Usage: sh set-up-wine.sh FOLDER BUN_VERSION CLAUDE_CODE_VERSION
set -eu
cache=$1 bun_version=$2 claude_version=$3

need() {
  command -v "$1" >/dev/null && return
  echo "The Windows test needs $1, which is not on PATH." >&2
  exit 1
}

# Runs "$2 DRAFT ..." unless the folder $1 exists, then renames the draft, so that a cut-off run leaves no half.
once() {
  folder=$cache/$1 step=$2
  shift 2
  [ ! -d "$folder" ] || return 0
  echo "Setting up $folder" >&2
  rm -rf --one-file-system "$folder.draft"
  "$step" "$folder.draft" "$@"
  mv "$folder.draft" "$folder"
}

# Debian 12's Wine 8 cannot start a Bun program, so Debian 13's is installed in a root of its own.
debian_with_wine() {
  need mmdebstrap
  mmdebstrap --quiet --variant=apt --include=wine,wine64 trixie "$1"
}

from_conda() {
  need micromamba
  micromamba create -q -y -p "$1" --platform win-64 -c conda-forge "$2" >/dev/null
}

from_npm() {
  mkdir "$1"
  tarball=$(cd "$1" && npm pack --silent "$2")
  tar -xzf "$1/$tarball" -C "$1" --strip-components=1
  rm "$1/$tarball"
}

mkdir -p "$cache"
once bash from_conda m2-bash
once powershell from_conda powershell
once "bun-$bun_version" from_npm "@oven/bun-windows-x64@$bun_version"
once "claude-$claude_version" from_npm "@anthropic-ai/claude-code-win32-x64@$claude_version"
once root debian_with_wine

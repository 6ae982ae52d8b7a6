#!/bin/sh
# Installs, upgrades or removes subrief. See usage() below.
#
# The whole script is one { } group: a download that is cut off anywhere is a syntax error, and runs nothing.
{

# Stamped by `npm run release`.
RELEASE_URL=''
# As in src/hosts/list.ts. The first is the one that subrief means when a command names none.
HOSTS='claude codex opencode copilot'

usage() {
  cat <<'EOF'
Usage: sh install.sh [options]
       curl -fsSL <url>/install.sh | sh -s -- [options]

Installs or upgrades subrief, and registers it with Claude Code for all projects.

  --host NAME     register with that host instead: claude, codex, opencode or copilot
  --project       register for the project in this folder instead
  --no-register   leave the host's settings alone
  --dir FOLDER    put the executable there (default: ~/.local/bin)
  --version X     install that version instead of the newest
  --git URL       clone that repository, build it and install the result
  --uninstall     remove the hooks and the executable; config and saved reports stay

SUBRIEF_BASE_URL names a mirror or a folder that holds SHA256SUMS and the archives.
Run from a release's folder, the script installs the archive beside it.
Run from a checkout, the script builds and installs that checkout.
EOF
}

main() {
  set -u
  # These would turn the executable into another program, and make cd print or wander.
  unset BUN_OPTIONS BUN_BE_BUN CDPATH
  read_options "$@"
  if [ "$action" = uninstall ]; then
    uninstall
    return
  fi

  detect_platform
  work='' stage='' replacing=no
  trap clean_up EXIT
  trap 'fail "interrupted."' HUP INT TERM
  make_folders
  obtain_executable
  try_executable
  put_in_place
  say_what_next
}

say() { printf '%s\n' "$*"; }
warn() { printf 'Warning: %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }
fail() {
  printf 'subrief installer: %s\n' "$*" >&2
  exit 1
}

read_options() {
  action=install scope=global register=yes host=claude dir='' version='' git_url=''
  while [ $# -gt 0 ]; do
    case $1 in
      --global | --project) scope=${1#--} ;;
      --no-register) register=no ;;
      --uninstall) action=uninstall ;;
      --dir=* | --version=* | --git=* | --host=*) set_option "${1%%=*}" "${1#*=}" ;;
      --dir | --version | --git | --host)
        set_option "$1" "${2-}"
        shift
        ;;
      -h | --help)
        usage
        exit 0
        ;;
      *) fail "unknown option $1. Try --help." ;;
    esac
    shift
  done
  resolve_folder
}

resolve_folder() {
  case $dir in
    /*) ;;
    '') dir=${HOME:?is not set. Name a folder with --dir}/.local/bin ;;
    # The shell leaves the tilde in --dir=~/bin as it is.
    \~ | \~/*) dir=${HOME:?is not set. Name a folder with --dir}${dir#\~} ;;
    *) dir=$PWD/$dir ;;
  esac
  if tidy=$(cd "$dir" 2>/dev/null && pwd); then dir=$tidy; else dir=${dir%/}; fi
  binary=$dir/subrief
}

set_option() {
  case $2 in '' | -*) fail "$1 needs a value. Try --help." ;; esac
  case $1 in
    --dir) dir=$2 ;;
    --git) git_url=$2 ;;
    --version) version=${2#v} ;;
    --host)
      host=$2
      [ -n "$(title_of "$host")" ] || fail "--host must be one of $HOSTS, not $host."
      ;;
  esac
}

title_of() {
  case $1 in
    claude) say 'Claude Code' ;;
    codex) say 'Codex CLI' ;;
    opencode) say OpenCode ;;
    copilot) say 'Copilot CLI' ;;
  esac
}

# Prints what a command for the host $1 needs at its end.
flag_of() { [ "$1" = claude ] || say " --host $1"; }

folder_of() {
  case $1 in
    claude) say "${CLAUDE_CONFIG_DIR:-${HOME-}/.claude}" ;;
    codex) say "${CODEX_HOME:-${HOME-}/.codex}" ;;
    opencode) say "${XDG_CONFIG_HOME:-${HOME-}/.config}/opencode" ;;
    copilot) say "${COPILOT_HOME:-${HOME-}/.copilot}" ;;
  esac
}

# Lists the hosts besides the chosen one whose config folder exists, or whose program is on PATH.
other_hosts() {
  for name in $HOSTS; do
    if [ "$name" != "$host" ] && { [ -d "$(folder_of "$name")" ] || has "$name"; }; then say "$name"; fi
  done
}

# Sets os, and platform to a name from build/targets.ts.
detect_platform() {
  system=$(uname -s) machine=$(uname -m)
  case $system in
    Darwin) os=darwin ;;
    Linux) os=linux ;;
    MINGW* | MSYS* | CYGWIN*) fail "on Windows, run install.ps1 in PowerShell instead." ;;
    *) fail "there is no build for $system on $machine; only for macOS, Linux and Windows." ;;
  esac
  case $machine in
    x86_64 | amd64) cpu=x64 ;;
    aarch64 | arm64) cpu=arm64 ;;
    *) fail "there is no build for $system on $machine; only for x64 and arm64." ;;
  esac
  # Under Rosetta, uname reports the emulated CPU.
  if [ "$os" = darwin ] && [ "$(PATH=$PATH:/usr/sbin sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then
    cpu=arm64
  fi
  platform=$os-$cpu
  if [ "$os" = linux ] && is_musl; then platform=$platform-musl; fi
}

# A glibc system may have musl's loader installed too, so that file is the last resort.
is_musl() {
  case $(ldd --version 2>&1) in
    *musl*) return 0 ;;
    *GLIBC* | *'GNU libc'*) return 1 ;;
  esac
  ! getconf GNU_LIBC_VERSION >/dev/null 2>&1 && ls /lib/ld-musl-* >/dev/null 2>&1
}

# The stage is inside the install folder: a rename from there is atomic, and /tmp may forbid running programs.
make_folders() {
  [ ! -d "$binary" ] || fail "$binary is a folder. Move it away, or choose another place with --dir."
  { mkdir -p "$dir" && stage=$(mktemp -d "$dir/.subrief-install.XXXXXX"); } 2>/dev/null ||
    fail "cannot write to $dir. Choose a folder of your own with --dir."
  work=$(mktemp -d "${TMPDIR:-/tmp}/subrief-install.XXXXXX" 2>/dev/null) || work=$stage
}

# Leaves the new executable at $stage/subrief.
obtain_executable() {
  # When the script is piped, $0 is the shell and says nothing about where it came from.
  here=''
  case $0 in *.sh) [ ! -f "$0" ] || here=$(cd "$(dirname "$0")" && pwd) ;; esac

  if [ -n "$git_url" ]; then
    clone
    build "$work/source"
  elif [ -n "${SUBRIEF_BASE_URL-}" ]; then
    download_release "$SUBRIEF_BASE_URL"
  elif is_beside_archive; then
    download_release "$here"
  elif [ -n "$RELEASE_URL" ]; then
    download_release "$RELEASE_URL"
  elif [ -n "$here" ] && [ -f "$here/SHA256SUMS" ]; then
    download_release "$here"
  elif [ -n "$here" ] && [ -f "$here/bootstrap.mjs" ]; then
    build "$(dirname "$here")"
  else
    fail "this copy has no download address. Set SUBRIEF_BASE_URL, give --git URL, or run it from a checkout."
  fi
}

# Whether this script lies beside the wanted archive. If only SHA256SUMS does, the stamped address is still needed.
is_beside_archive() {
  [ -n "$here" ] && [ -f "$here/SHA256SUMS" ] && find_archive "$here/SHA256SUMS" && [ -f "$here/$archive" ]
}

download_release() {
  base=${1%/}
  # A repository's releases page has a folder per version. As in build/base-url.ts.
  if printf '%s\n' "$base" | grep -Eq '^https?://[^/]+/[^/]+/[^/]+/releases$'; then
    if [ -n "$version" ]; then base=$base/download/v$version; else base=$base/latest/download; fi
  fi
  download "$base/SHA256SUMS" "$work/SHA256SUMS"
  find_archive "$work/SHA256SUMS" ||
    fail "$base/SHA256SUMS lists no archive of subrief${version:+ $version} for $platform."

  say "Fetching $base/$archive"
  download "$base/$archive" "$work/archive.tar.gz"
  actual=$(digest 256 "$work/archive.tar.gz") || exit 1
  [ "$actual" = "$expected" ] ||
    fail "the checksum of $archive is $actual, not $expected. The download is damaged; try again."
  unpack "$work/archive.tar.gz" "$stage" subrief
}

# Sets archive and expected from this platform's line of the SHA256SUMS file $1.
find_archive() {
  while read -r expected archive || [ -n "$archive" ]; do
    archive=${archive#\*}
    case $archive in
      subrief-"$version"-"$platform".tar.gz) return 0 ;;
      subrief-*-"$platform".tar.gz) [ -n "$version" ] || return 0 ;;
    esac
  done <"$1"
  return 1
}

download() {
  why=$(transfer "$1" "$2" 2>&1 </dev/null) || fail "could not download $1: $(say "$why" | tail -n 2)"
}

transfer() {
  case $1 in
    http://* | https://*)
      if has curl; then
        curl -fsSL --proto-redir "=https,${1%%:*}" --connect-timeout 30 --speed-limit 1 --speed-time 60 -o "$2" "$1"
      elif wget --version 2>&1 | grep -q GNU; then
        wget -nv --tries=1 --timeout=60 -O "$2" "$1"
      elif has wget; then
        # Some builds of BusyBox crash on a timeout option.
        wget -q -O "$2" "$1"
      else
        say "install curl or wget."
        return 1
      fi
      ;;
    *) cp "${1#file://}" "$2" ;;
  esac
}

# Prints the SHA-$1 of the file $2 in hexadecimal.
digest() {
  if has "sha$1sum"; then
    sum=$("sha$1sum" <"$2")
  elif has shasum; then
    sum=$(shasum -a "$1" <"$2")
  elif has openssl; then
    sum=$(openssl dgst "-sha$1" -r <"$2")
  else
    fail "cannot verify the download. Install sha$1sum, shasum or openssl."
  fi
  say "${sum%% *}"
}

unpack() {
  (cd "$2" && tar -xzf - "$3") <"$1" || fail "could not unpack $3 into $2."
}

clone() {
  has git || fail "--git needs git, which is not on PATH."
  say "Cloning $git_url"
  git -c advice.detachedHead=false clone --quiet ${version:+--branch "v$version"} -- "$git_url" "$work/source" </dev/null ||
    fail "could not clone $git_url${version:+ at the tag v$version}."
  [ -f "$work/source/scripts/bootstrap.mjs" ] || fail "$git_url is not a repository of subrief."
}

build() {
  if has node && has npm; then
    runtime=node
  elif has bun; then
    runtime=bun
  else
    fetch_bun "$1/package-lock.json"
  fi
  say "Building $1 (the first build downloads its tools)"
  built=$("$runtime" "$1/scripts/bootstrap.mjs" build/write-binary.ts </dev/null) ||
    fail "the build failed; its messages are above."
  cp "$built" "$stage/subrief" || fail "could not copy $built into $dir."
}

# With neither Node nor Bun, takes the Bun that the lock file $1 pins from the user's npm registry.
fetch_bun() {
  registry=${npm_config_registry:-${NPM_CONFIG_REGISTRY:-$(sed -n 's/^registry *= *//p' "${HOME-}/.npmrc" 2>/dev/null)}}
  [ -n "$registry" ] ||
    fail "building needs Node with npm, or Bun. Install one, or set npm_config_registry to an npm registry to fetch Bun from."
  package=bun-$(say "$platform" | sed s/arm64/aarch64/)
  entry=$(sed -n "/\"node_modules\/@oven\/$package\"/,/}/p" "$1")
  pinned=$(say "$entry" | sed -n 's/.*"version": "\(.*\)".*/\1/p')
  expected=$(say "$entry" | sed -n 's/.*"sha512-\(.*\)".*/\1/p' | base64 -d | od -An -v -tx1 | tr -d ' \n')

  say "Fetching Bun $pinned for the build"
  download "${registry%/}/@oven/$package/-/$package-$pinned.tgz" "$work/bun.tgz"
  actual=$(digest 512 "$work/bun.tgz") || exit 1
  [ "$actual" = "$expected" ] || fail "the checksum of Bun $pinned is not the one in $1."
  unpack "$work/bun.tgz" "$stage" package/bin/bun
  runtime=$stage/package/bin/bun
  # Someone without Bun has no use for its cache.
  export BUN_INSTALL_CACHE_DIR="$work/bun-cache"
}

try_executable() {
  chmod 755 "$stage/subrief"
  if ! answer=$("$stage/subrief" --version 2>&1 </dev/null); then
    case $platform in *-musl) warn "the musl build needs libstdc++ (on Alpine: apk add libstdc++)." ;; esac
    fail "the new executable does not run on this machine: $answer"
  fi
  installed=$(say "$answer" | sed -n '1s/^[^0-9]*\([0-9][^ ]*\).*/\1/p')
  [ -n "$installed" ] || fail "the new executable did not say its version: $answer"
  [ "${version:-$installed}" = "$installed" ] || fail "this source is version $installed, not $version."
}

# A hook that is running keeps the old file; the next one starts the new. There is no moment with neither.
put_in_place() {
  if [ -L "$binary" ]; then
    cp -P "$binary" "$stage/previous"
  elif [ -e "$binary" ]; then
    ln "$binary" "$stage/previous" 2>/dev/null || cp -p "$binary" "$stage/previous"
  fi || fail "could not keep a copy of $binary."
  replacing=yes
  mv -f "$stage/subrief" "$binary" || fail "could not replace $binary."

  if [ "$register" = yes ]; then
    if [ "$scope" = global ]; then
      say "Registering the hooks globally, for all your projects (--project or --no-register changes that)."
    else
      say "Registering the hooks for the project in $PWD."
    fi
    "$binary" install "--$scope" --yes --host "$host" </dev/null ||
      fail "the hooks could not be registered. Fix what is named above and run this again, or use --no-register."
  fi
  replacing=no
}

clean_up() {
  trap '' HUP INT TERM
  if [ "$replacing" = yes ] && [ ! -e "$stage/subrief" ]; then
    if [ -e "$stage/previous" ] || [ -L "$stage/previous" ]; then
      mv -f "$stage/previous" "$binary" && say "The previous $binary is back in place." >&2
    else
      rm -f "$binary"
    fi
  fi
  [ -z "$stage" ] || rm -rf "$stage" "${work:-$stage}"
}

say_what_next() {
  say
  say "Installed subrief $installed at $binary."
  found=$(command -v subrief)
  command=subrief
  # shellcheck disable=SC3013 # -ef is in POSIX since 2024, and in every sh before that
  if [ ! "$found" -ef "$binary" ]; then
    command=$(quote "$binary")
    case :$PATH: in
      *:"$dir":* | *:"$dir"/:*) warn "$found comes first on your PATH. Remove it to use the new one." ;;
      *) warn "$dir is not on your PATH. Add this to your shell's start-up file:
  export PATH=$(quote "$dir"):\"\$PATH\"" ;;
    esac
  fi
  for other in $(other_hosts); do
    say "Also found $(title_of "$other"), and left it as it is. To register there: $command install --$scope$(flag_of "$other")"
  done
  if [ "$register" = yes ]; then
    say "Next, start a new $(title_of "$host") session. To check the set-up, and to see what it does:"
    say "  $command doctor$(flag_of "$host")"
    say "  $command demo"
  else
    say "The hooks were left as they are. To register them:"
    say "  $command install$(flag_of "$host")"
  fi
}

quote() {
  case $1 in
    *[!A-Za-z0-9_./-]*) say "'$(say "$1" | sed "s/'/'\\\\''/g")'" ;;
    *) say "$1" ;;
  esac
}

uninstall() {
  if [ ! -e "$binary" ] && [ ! -L "$binary" ]; then
    say "There is no $binary. If subrief is in another folder, name it with --dir."
    return
  fi
  [ -w "$dir" ] || fail "cannot write to $dir, so $binary cannot be removed."
  if [ "$register" = yes ]; then
    # The global hooks of every host go in either case, since they name this executable.
    if [ "$scope" = project ]; then set -- --project; fi
    unregister --global "$@" --yes --host "$host"
    for other in $(other_hosts); do unregister --global --yes --host "$other"; done
  fi
  rm -f "$binary" || fail "could not remove $binary."
  say "Removed $binary. Config and saved reports were kept."
  for name in $HOSTS; do
    config=$(folder_of "$name")/subrief.json
    [ ! -f "$config" ] || say "Delete $config if you no longer want it."
  done
}

# Runs `subrief uninstall`, and leaves out its advice to run `purge`, since the executable is about to go.
unregister() {
  said=$("$binary" uninstall "$@" </dev/null) || {
    say "$said"
    fail "the hooks could not be removed, so $binary stays. Fix what is named above, or use --no-register."
  }
  say "$said" | sed '/[^[:alnum:]]purge[^[:alnum:]]/d'
}

main "$@"
}

#!/bin/sh
# Runs a Windows program under the Wine of a cache folder, with no network, on a new C: drive that ends with the run.
# The checkout is Z:\checkout, which is the working folder, and the cache is Z:\cache. Both are read-only.
# Usage: unshare --net --mount --pid --fork --kill-child sh in-wine.sh CACHE CHECKOUT with-bash|without-bash PROGRAM...
set -eu
cache=$1 checkout=$2 shell=$3
shift 3
root=$cache/root

# Runs a command in the root, with an environment built from nothing.
in_root() {
  env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp LANG=C.UTF-8 WINEPREFIX="$prefix" XDG_RUNTIME_DIR=/tmp WINEDEBUG=-all \
    WINEPATH='C:\Program Files\PowerShell\7' \
    SUBRIEF_TEST_RELEASE="${SUBRIEF_TEST_RELEASE-}" SUBRIEF_TEST_CLAUDE="${SUBRIEF_TEST_CLAUDE-}" \
    SUBRIEF_TEST_BINARY="${SUBRIEF_TEST_BINARY-}" \
    chroot "$root" env -C /checkout "$@"
}

# Mounts the folder $1 at $2 in the root, read-only.
lend() {
  mkdir -p "$root$2"
  mount --bind -o ro "$1" "$root$2"
}

# Without this, Wine offers to download Mono and Gecko as it starts. PowerShell needs mscoree, so it is only for then.
NO_DOWNLOADS='WINEDLLOVERRIDES=mscoree,mshtml='

ip link set lo up
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount -t sysfs -o ro sysfs "$root/sys"
mount -t tmpfs tmpfs "$root/tmp"
lend "$checkout" /checkout
lend "$cache" /cache

# Wine takes a while to make a C: drive, so a clean one is kept, and each run gets a copy.
if [ ! -d "$root/clean-prefix" ]; then
  prefix=/clean-prefix.draft
  in_root "$NO_DOWNLOADS" sh -c 'wineboot --init && wineserver --wait' >/dev/null 2>&1
  mv "$root$prefix" "$root/clean-prefix"
fi
prefix=/tmp/prefix
cp -a "$root/clean-prefix" "$root$prefix"
lend "$cache/powershell/powershell" "$prefix/drive_c/Program Files/PowerShell/7"
# Under Wine this Bash often hangs when it forks, so there a hook that finds no executable may run into its timeout.
if [ "$shell" = with-bash ]; then lend "$cache/bash/Library/usr/bin" "$prefix/drive_c/Program Files/Git/bin"; fi

# Wine's services start here with their output closed. Otherwise they would hold the first program's pipes open.
in_root "$NO_DOWNLOADS" sh -c 'wineserver --persistent && wineboot' </dev/null >/dev/null 2>&1
in_root wine "$@"

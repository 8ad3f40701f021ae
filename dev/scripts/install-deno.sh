#!/bin/sh
# Usage: install-deno.sh VERSION TARGET
# Puts the real executable of that version of Deno at TARGET: the PATH's if it matches, or else npm's.
set -eu
version=$1 target=$2

# npm's `deno` is a Node script that starts the real one, and may come with builds for two C libraries.
adopt() {
  real=$("$1" eval --no-config "if (Deno.version.deno === '$version') console.log(Deno.execPath())" 2>/dev/null) &&
    [ -n "$real" ] || return 0
  # Not a symbolic link, which an upgrade of the PATH's Deno would carry to another version.
  ln "$real" "$target.$$" 2>/dev/null || cp "$real" "$target.$$"
  mv -f "$target.$$" "$target"
  exit 0
}

mkdir -p "$(dirname "$target")"
adopt deno

echo "installing Deno $version in .tools" >&2
if npm install --loglevel=error --no-audit --no-fund --prefix .tools --no-save --ignore-scripts "deno@$version" >&2; then
  for candidate in .tools/node_modules/@deno/*/deno; do
    chmod +x "$candidate" 2>/dev/null || continue
    adopt "$candidate"
  done
fi
echo "error: npm gave no Deno $version that runs on this machine" >&2
echo "hint:  check that npm reaches its registry, or put Deno $version on the PATH" >&2
exit 1

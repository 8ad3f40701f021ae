#!/bin/sh
# sibauth, self-extracting. After this script come the program (tar, gzip) and the Deno runtime (gzip).
runtime=deno-@RUNTIME_ID@ app=app-@APP_ID@

# No other user may be able to swap the directory $1: it is ours, in a parent that is ours or sticky.
private() {
  [ -d "$1" ] && [ ! -L "$1" ] && [ -O "$1" ] && { [ -O "${1%/*}" ] || [ -k "${1%/*}" ]; }
}

unpacked() {
  [ -x "$1/$runtime" ] && [ -O "$1/$runtime" ] && [ -O "$1/$app" ] && [ -s "$1/$app/main.js" ]
}

# Returns only if $cache does not hold the program. It uses built-ins alone, as every start comes through here.
launch() {
  private "$cache" && unpacked "$cache" || return 0
  set -f
  export DENO_DIR="$cache/code" DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1 SIBAUTH_SELF="$0"
  exec "$cache/$runtime" run --quiet @FLAGS@ "$cache/$app/main.js" "$@"
}

payload() {
  tail -n +$((@LINES@ + 1)) <"$0"
}

# Each file arrives by a rename and main.js comes last, so a run that is killed or overtaken leaves nothing half made.
unpack() (
  umask 077
  [ -d "${cache%/*}" ] || { [ -O "${cache%/*/*}" ] && mkdir "${cache%/*}"; }
  [ -O "${cache%/*}" ] || [ -k "${cache%/*}" ] || exit 1
  mkdir -p "$cache" && private "$cache" && chmod 700 "$cache" || exit 1

  # The lock only spares concurrent first runs the same work, so a stale one can be ignored.
  if ! (set -C && echo $$ >"$cache/lock"); then
    tries=0
    while [ $((tries += 1)) -le 300 ] && sleep 0.1 && read -r holder <"$cache/lock" && kill -0 "$holder"; do :; done
  fi
  work=
  trap 'rm -rf "$cache/lock" ${work:+"$work"}' EXIT
  trap 'exit 1' HUP INT TERM
  unpacked "$cache" && exit 0

  find "$cache" -maxdepth 1 -name 'partial.*' -mmin +60 -exec rm -rf {} +
  work=$(mktemp -d "$cache/partial.XXXXXX") && mkdir -p "$work/app" "$cache/$app" || exit 1
  if [ ! -x "$cache/$runtime" ]; then
    # The test of the empty file finds a file system that is mounted noexec.
    : >"$work/deno" && chmod 700 "$work/deno" && [ -x "$work/deno" ] &&
      payload | tail -c +$((@APP_BYTES@ + 1)) | gzip -dc >"$work/deno" || exit 1
    sync "$work/deno"
    mv -f "$work/deno" "$cache/$runtime" || exit 1
  fi
  payload | head -c @APP_BYTES@ | gzip -dc >"$work/app.tar" && (cd "$work/app" && tar -xof ../app.tar) || exit 1
  sync "$work"/app/*
  mv "$work/app/main.js" "$work/main.js" || exit 1
  set -- "$work"/app/*
  if [ -e "$1" ]; then mv -f "$@" "$cache/$app/" || exit 1; fi
  mv -f "$work/main.js" "$cache/$app/"
)

case ${XDG_CACHE_HOME-} in
  /*) home=$XDG_CACHE_HOME/sibauth ;;
  *) case ${HOME-} in /*) home=$HOME/.cache/sibauth ;; *) home= ;; esac ;;
esac
case ${TMPDIR-} in /?*) temporary=${TMPDIR%/} ;; *) temporary=/tmp ;; esac

cache=$home
launch "$@"
# A pattern and the owner's test stand in for `id -u`, which would cost a process.
for cache in "$temporary"/sibauth-cache-*; do launch "$@"; done

causes=
for cache in ${home:+"$home"} "$temporary/sibauth-cache-$(id -u)"; do
  cause=$(unpack 2>&1 </dev/null)
  launch "$@"
  cause=${cause##*"
"}
  causes="$causes
  $cache: ${cause:-not private to this user, or programs cannot run from it}"
done
echo "error: sibauth could not unpack itself$causes" >&2
echo "hint:  set XDG_CACHE_HOME to a directory of your own with 120 MB free; if the data is damaged, copy sibauth again" >&2
exit 2

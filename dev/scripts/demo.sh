#!/bin/sh
# Usage: demo.sh SIBAUTH
# Signs a SIB1 and attacks it, in a directory that is removed afterwards. Fails if any step ends otherwise than it should.
set -eu
PATH=$(cd "$(dirname "$1")" && pwd):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

say() { printf '\n# %s\n' "$1"; }

# Shows a command, runs it, and checks its exit code.
expect() {
  printf '$ %s\n' "$2"
  code=0
  sh -c "$2" 2>&1 || code=$?
  [ "$code" -eq "$1" ] || { echo "error: that should have ended with $1, not $code" >&2; exit 1; }
}

verify='sibauth verify --trust keys/root.pub'

say "A lab cell's SIB1, and a key for it that three stations share."
expect 0 'sibauth example > sib1.hex'
expect 0 'sibauth keygen --for sib1.hex --out keys --threshold 2/3'

say "Stations 1 and 3 sign. A phone needs only the trust anchor."
expect 0 'sibauth sign --key keys/cell --signers 1,3 sib1.hex > signed.hex'
expect 0 'sibauth encode sib1.hex | tail -n 1'
expect 0 "$verify signed.hex"

say "Someone alters the signal level that the cell asks for."
expect 1 "sed 's/^\(.....\)b/\13/' signed.hex | $verify"

say "Someone records it, and plays it back five minutes later."
expect 1 "$verify --clock-offset 5m signed.hex"

say "A fake cell copies the SIB1: unsigned, then signed with keys of its own."
expect 1 "$verify sib1.hex"
expect 0 'sibauth keygen --for sib1.hex --out fake > /dev/null 2>&1'
expect 1 "sibauth sign --key fake/cell sib1.hex | $verify"

say "An attacker who computes discrete logarithms forges a signature, and a phone accepts it."
expect 0 'sibauth forgery drill --key keys/cell sib1.hex > forged.hex'
expect 0 "$verify forged.hex"

say "One station proves the forgery, which it cannot do for a genuine signature. Anyone can check the proof."
expect 1 'sibauth forgery prove --key keys/cell/station-2 -o proof signed.hex'
expect 0 'sibauth forgery prove --key keys/cell/station-2 -o proof forged.hex'
expect 0 'sibauth forgery check --trust keys/root.pub proof'

say "The AMF halts the key, and a phone that has the notice rejects it."
expect 0 'sibauth halt --key keys/amf -o halt.notice proof'
expect 1 "$verify --notices halt.notice forged.hex"

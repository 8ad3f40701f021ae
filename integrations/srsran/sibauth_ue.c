#define _POSIX_C_SOURCE 200809L
#include "sibauth_ue.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "sibauth_verify.h"

enum { CACHED_CELLS = 4, MAX_PCI = 1007 };

static uint8_t anchor_bytes[4096];
static struct sibauth_anchor anchor;
static struct sibauth_cached_key cache[CACHED_CELLS];
static struct sibauth_verifier verifier;

static void refuse(const char *cause) {
  fprintf(stderr, "sibauth: error: %s\n", cause);
  _Exit(2); /* exit() would run srsUE's destructors under its other threads */
}

static void start_verifier(void) {
  const char *path = getenv("SIBAUTH_ANCHOR");
  FILE *file = path ? fopen(path, "rb") : NULL;
  size_t length = file ? fread(anchor_bytes, 1, sizeof anchor_bytes, file) : 0;
  if (file) fclose(file);
  if (sodium_init() < 0) refuse("libsodium does not start");
  if (length == sizeof anchor_bytes || sibauth_anchor_parse(&anchor, anchor_bytes, length) < 0) {
    refuse("SIBAUTH_ANCHOR must name a file that `sibauth export --format anchor` wrote");
  }
  sibauth_verifier_init(&verifier, &anchor, 1, cache, CACHED_CELLS);
  /* A signature that is bound to no radio could be relayed on any. */
  verifier.policy.require_radio = 1;
}

int sibauth_ue_accepts(const uint8_t *block, size_t block_bytes, uint32_t pci, uint32_t ssb_arfcn) {
  struct timespec now;
  if (verifier.anchor_count == 0) start_verifier();
  clock_gettime(CLOCK_REALTIME, &now);
  struct sibauth_radio radio = {.pci = (uint16_t)pci, .arfcn = ssb_arfcn};
  struct sibauth_reception heard = {
      .bytes = block,
      .length = block_bytes,
      .arrival_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000,
      .radio = pci <= MAX_PCI ? &radio : NULL,
  };
  /* With no cell given, other system information is never valid. */
  enum sibauth_verdict verdict = sibauth_verify(&verifier, &heard, NULL);
  fprintf(stderr, "sibauth: SIB1 is %s (pci=%lu arfcn=%lu)\n", sibauth_verdict_name(verdict), (unsigned long)pci,
          (unsigned long)ssb_arfcn);
  return verdict == SIBAUTH_VALID;
}

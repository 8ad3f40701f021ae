/* Usage: bench ANCHOR_HEX LINE. Times the library on one valid message, for dev/scripts/bench-c.ts. */
#define _POSIX_C_SOURCE 200809L
#include "line.h"

#include <sodium.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 2001 };

static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void require(int condition, const char *cause) {
  if (condition) return;
  fprintf(stderr, "error: %s\n", cause);
  exit(2);
}

static int rising(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static void report(const char *work, double *us, double *units) {
  qsort(us, SAMPLES, sizeof *us, rising);
  qsort(units, SAMPLES, sizeof *units, rising);
  printf("%-22s %6.1f us", work, us[SAMPLES / 2]);
  printf("  %5.2f units (quartiles %.2f to %.2f)\n", units[SAMPLES / 2], units[SAMPLES / 4], units[3 * SAMPLES / 4]);
}

int main(int argc, char **argv) {
  static struct line line;
  static double us[3][SAMPLES], units[3][SAMPLES];
  uint8_t anchor_bytes[1024];
  size_t length;
  struct sibauth_anchor anchor;
  require(sodium_init() == 0, "libsodium did not start");
  require(argc == 3 && line_parse_hex(argv[1], anchor_bytes, sizeof anchor_bytes, &length) == 0 &&
            sibauth_anchor_parse(&anchor, anchor_bytes, length) == 0 && line_parse(&line, argv[2]) == 0,
          "give an anchor in hex, and a timed line");
  struct sibauth_reception reception = {line.bytes, line.length, line.time_ms, NULL, NULL};

  /* The unit is a plain signature on the same bytes, timed in each sample so that a busy machine slows both. */
  uint8_t public_key[32], secret_key[64], signature[64];
  crypto_sign_keypair(public_key, secret_key);
  crypto_sign_detached(signature, NULL, line.bytes, line.length, secret_key);

  for (int i = 0; i < SAMPLES; i++) {
    struct sibauth_verifier verifier;
    struct sibauth_cached_key cache[8];
    sibauth_verifier_init(&verifier, &anchor, 1, cache, 8);
    for (int work = 0; work < 3; work++) {
      double start = now_us();
      int is_valid = work == 0 ? crypto_sign_verify_detached(signature, line.bytes, line.length, public_key) == 0
                               : sibauth_verify(&verifier, &reception, NULL) == SIBAUTH_VALID;
      us[work][i] = now_us() - start;
      units[work][i] = us[work][i] / us[0][i];
      require(is_valid, "the message is not valid");
    }
  }
  printf("The C verifier, on libsodium %s (medians of %d)\n", sodium_version_string(), SAMPLES);
  report("libsodium's Ed25519", us[0], units[0]);
  report("first contact", us[1], units[1]);
  report("cell key cached", us[2], units[2]);
  printf("%-22s %6zu bytes\n", "one cached key", sizeof(struct sibauth_cached_key));
  printf("%-22s %6zu bytes\n", "a result", sizeof(struct sibauth_result));
  return 0;
}

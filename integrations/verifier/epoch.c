#include "epoch.h"

enum { TOKEN_BYTES = 16, CHALLENGE_BYTES = 16, FRAMES_IN_PERIOD = 16, Z_AT = 16, TOKEN_AT = 48 };

/* After the token of the latest period that has verified, the state has that period's index and the last one's. */
enum { STATE_INDEX = TOKEN_BYTES, STATE_LAST };

static const unsigned LENGTHS[] = {1, 16, 64, 256};

int sibauth_epoch_rewind(uint8_t *header, size_t length) {
  uint32_t back = FRAMES_IN_PERIOD * (uint32_t)header[length - 1];
  if ((sibauth_bits_at(header, 36, 26) + back) >> 26) return -1;
  uint32_t word = (uint32_t)sibauth_bits_at(header, 32, 32) + (back << 2);
  for (int i = 0; i < 4; i++) header[4 + i] = (uint8_t)(word >> (24 - 8 * i));
  header[length - 1] = 0;
  return 0;
}

static struct sink start(crypto_hash_sha512_state *state, const char *tag) {
  struct sink sink = {NULL, state, 0};
  crypto_hash_sha512_init(state);
  text_part(&sink, tag);
  return sink;
}

static void finish(struct sink *sink, uint8_t out[TOKEN_BYTES]) {
  uint8_t digest[crypto_hash_sha512_BYTES];
  crypto_hash_sha512_final(sink->sha512, digest);
  memcpy(out, digest, TOKEN_BYTES);
}

static void put_subject(struct sink *sink, const struct period *period) {
  sibauth_identity_put_cell(sink, period->identity);
  part(sink, period->first, period->first_length);
}

/* From this period's token to x(to). */
static void walk_back(const struct period *period, int index, int to, uint8_t token[TOKEN_BYTES]) {
  crypto_hash_sha512_state state;
  uint8_t salt[TOKEN_BYTES];
  struct sink sink = start(&state, "sibauth/1/epoch/salt");
  put_subject(&sink, period);
  finish(&sink, salt);
  memcpy(token, period->identity->extension->signature + TOKEN_AT, TOKEN_BYTES);
  for (; index > to; index--) {
    sink = start(&state, "sibauth/1/epoch/step");
    part(&sink, salt, TOKEN_BYTES);
    number_part(&sink, (uint64_t)index);
    part(&sink, token, TOKEN_BYTES);
    finish(&sink, token);
  }
}

/* M */
static void put_epoch(struct sink *sink, const struct period *period, const uint8_t *tip, unsigned length) {
  text_part(sink, "sibauth/1/epoch");
  part(sink, tip, TOKEN_BYTES);
  number_part(sink, length);
  put_subject(sink, period);
}

/* R = z*B - e*Y, which is the specification's sum, since Y is derived only from points of the subgroup. */
static int recompute_nonce(const struct identity *identity, uint8_t nonce[POINT_BYTES]) {
  const uint8_t *signature = identity->extension->signature;
  uint8_t e[32] = {0}, wide[64] = {0}, z[32], key[POINT_BYTES], z_b[POINT_BYTES], e_y[POINT_BYTES];
  memcpy(e, signature, CHALLENGE_BYTES);
  memcpy(wide, signature + Z_AT, 32);
  crypto_core_ed25519_scalar_reduce(z, wide);
  if (memcmp(z, wide, 32) != 0 || sibauth_identity_key(identity, key) != 0) return -1;
  if (crypto_scalarmult_ed25519_base_noclamp(z_b, z) != 0) return -1;
  if (crypto_scalarmult_ed25519_noclamp(e_y, e, key) != 0) return -1;
  if (crypto_core_ed25519_sub(nonce, z_b, e_y) != 0) return -1;
  return crypto_core_ed25519_is_valid_point(nonce) ? 0 : -1;
}

/* The epoch's length, which is signed and not sent, or 0 if the signature verifies with none. */
static unsigned signed_length(const struct period *period, int index) {
  uint8_t nonce[POINT_BYTES], h2[32], tip[TOKEN_BYTES], e[CHALLENGE_BYTES];
  if (recompute_nonce(period->identity, nonce) != 0) return 0;
  sibauth_identity_hash(period->identity, LEVEL_CELL, h2);
  walk_back(period, index, -1, tip);
  for (size_t i = 0; i < sizeof LENGTHS / sizeof *LENGTHS; i++) {
    if (LENGTHS[i] <= (unsigned)index) continue;
    crypto_hash_sha512_state state;
    struct sink sink = start(&state, "sibauth/1/epoch/challenge"), counter = {NULL, NULL, 0};
    part(&sink, nonce, POINT_BYTES);
    part(&sink, h2, sizeof h2);
    put_epoch(&counter, period, tip, LENGTHS[i]);
    put_integer(&sink, counter.length, 4);
    put_epoch(&sink, period, tip, LENGTHS[i]);
    finish(&sink, e);
    if (memcmp(e, period->identity->extension->signature, CHALLENGE_BYTES) == 0) return LENGTHS[i];
  }
  return 0;
}

void sibauth_epoch_id(const struct period *period, uint8_t id[SIBAUTH_KEY_ID_BYTES]) {
  crypto_hash_sha256_state state;
  struct sink sink = {&state, NULL, 0};
  crypto_hash_sha256_init(&state);
  put(&sink, id, SIBAUTH_KEY_ID_BYTES);
  put(&sink, period->identity->extension->signature, TOKEN_AT);
  put(&sink, period->first, period->first_length);
  crypto_hash_sha256_final(&state, id);
}

int sibauth_epoch_verifies(const struct period *period, uint8_t state[32], int held) {
  const struct extension *extension = period->identity->extension;
  int index = extension->header[extension->header_length - 1];
  if (held && index >= state[STATE_INDEX]) {
    uint8_t token[TOKEN_BYTES];
    if (index > state[STATE_LAST]) return 0;
    walk_back(period, index, state[STATE_INDEX], token);
    if (memcmp(token, state, TOKEN_BYTES) != 0) return 0;
  } else {
    unsigned length = signed_length(period, index);
    if (length == 0) return 0;
    state[STATE_LAST] = (uint8_t)(length - 1);
  }
  memcpy(state, extension->signature + TOKEN_AT, TOKEN_BYTES);
  state[STATE_INDEX] = (uint8_t)index;
  return 1;
}

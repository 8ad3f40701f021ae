/* The fields of sibauth's extension ("The extension" in docs/reference/specification.md). */
#ifndef SIBAUTH_EXTENSION_H
#define SIBAUTH_EXTENSION_H

#include "message.h"

enum {
  SCHEME_BORG = 1,
  SCHEME_CENTRALIZED_BORG = 2,
  SCHEME_SCHNORR_HIBS = 3,
  SCHEME_BORG_EPOCH = 20,
  SCHEME_FRAGMENT = 63,
  POINT_BYTES = 32,
  SIGNATURE_BYTES = 64,
  MAX_HEADER_BYTES = 16
};

struct extension {
  /* Common to all schemes. */
  unsigned version, scheme;
  int64_t cell_expiry_ms, signed_at_ms;
  uint32_t window_ms;
  int is_radio_bound;

  /* Of the schemes here. `signature` is R and z or, in an epoch, e, z and the token. */
  uint32_t amf_identifier;
  int64_t amf_expiry_ms;
  size_t header_length;
  uint8_t header[MAX_HEADER_BYTES], q1[POINT_BYTES], q2[POINT_BYTES], signature[SIGNATURE_BYTES];
};

/* NULL for a scheme that this verifier does not know. */
const char *sibauth_scheme_name(unsigned scheme);

/* Reads the common fields. Returns 0, or -1 if the message has no extension of sibauth's. */
int sibauth_extension_read_common(struct extension *extension, const struct message *message);

/* Reads the rest, for a known scheme. Returns 0, or -1 if the length is not that scheme's. */
int sibauth_extension_read_body(struct extension *extension, const struct message *message);

#endif

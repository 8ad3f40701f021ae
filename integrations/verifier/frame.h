/* Writes the frames that are hashed ("Notation" in docs/reference/specification.md). */
#ifndef SIBAUTH_FRAME_H
#define SIBAUTH_FRAME_H

#include <sodium.h>
#include <stdint.h>
#include <string.h>

/* Frames are hashed as they are written, since a shared cell's would need a buffer of kilobytes. */
struct sink {
  crypto_hash_sha256_state *sha256;
  crypto_hash_sha512_state *sha512;
  size_t length; /* with neither hash, the sink only counts */
};

static inline void put(struct sink *sink, const void *bytes, size_t length) {
  if (sink->sha256) crypto_hash_sha256_update(sink->sha256, bytes, length);
  if (sink->sha512) crypto_hash_sha512_update(sink->sha512, bytes, length);
  sink->length += length;
}

static inline void put_integer(struct sink *sink, uint64_t value, size_t length) {
  uint8_t bytes[8];
  for (size_t i = length; i-- > 0; value >>= 8) bytes[i] = (uint8_t)value;
  put(sink, bytes, length);
}

static inline void part(struct sink *sink, const void *bytes, size_t length) {
  put_integer(sink, length, 4);
  put(sink, bytes, length);
}

static inline void text_part(struct sink *sink, const char *text) { part(sink, text, strlen(text)); }

static inline void number_part(struct sink *sink, uint64_t value) {
  put_integer(sink, 8, 4);
  put_integer(sink, value, 8);
}

#endif

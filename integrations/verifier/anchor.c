/* Reads a trust anchor's frame ("Trust anchors" in docs/reference/specification.md). */
#include "extension.h"

#include <sodium.h>
#include <string.h>

struct span {
  const uint8_t *bytes;
  size_t length;
};

/* Takes the next part off `rest`. Where there is no whole part it gives an empty one, which no field may be. */
static struct span next_part(struct span *rest) {
  struct span part = {NULL, 0};
  if (rest->length < 4) return part;
  uint64_t length = sibauth_bits_at(rest->bytes, 0, 32);
  if (length > rest->length - 4) return part;
  part.bytes = rest->bytes + 4;
  part.length = (size_t)length;
  rest->bytes += 4 + part.length;
  rest->length -= 4 + part.length;
  return part;
}

static int is_text(struct span part, const char *text) {
  return part.length > 0 && part.length == strlen(text) && memcmp(part.bytes, text, part.length) == 0;
}

static int is_plmn(struct span part) {
  if (part.length != 6 && part.length != 7) return 0;
  for (size_t i = 0; i < part.length; i++) {
    if (i == 3 ? part.bytes[i] != '-' : part.bytes[i] < '0' || part.bytes[i] > '9') return 0;
  }
  return 1;
}

static unsigned scheme_named(struct span name) {
  for (unsigned scheme = SCHEME_BORG; scheme < SCHEME_FRAGMENT; scheme++) {
    const char *known = sibauth_scheme_name(scheme);
    if (known && is_text(name, known)) return scheme;
  }
  return 0;
}

int sibauth_anchor_parse(struct sibauth_anchor *anchor, const uint8_t *bytes, size_t length) {
  struct span rest = {bytes, length};
  *anchor = (struct sibauth_anchor){0};
  if (!is_text(next_part(&rest), "sibauth/1/anchor")) return -1;
  unsigned scheme = scheme_named(next_part(&rest));
  struct span key = next_part(&rest);
  struct span count = next_part(&rest);
  if (scheme == 0 || key.length != POINT_BYTES || count.length != 8) return -1;
  if (!crypto_core_ed25519_is_valid_point(key.bytes)) return -1;

  struct span plmns = rest;
  uint64_t found = 0;
  for (; rest.length > 0; found++) {
    if (!is_plmn(next_part(&rest))) return -1;
  }
  if (found == 0 || found != sibauth_bits_at(count.bytes, 0, 64)) return -1;

  anchor->scheme = scheme;
  memcpy(anchor->key, key.bytes, POINT_BYTES);
  anchor->plmns = plmns.bytes;
  anchor->plmns_length = plmns.length;
  return 0;
}

int sibauth_anchor_lists(const struct sibauth_anchor *anchor, const char *plmn) {
  struct span rest = {anchor->plmns, anchor->plmns_length};
  for (struct span part = next_part(&rest); part.length > 0; part = next_part(&rest)) {
    if (is_text(part, plmn)) return 1;
  }
  return 0;
}

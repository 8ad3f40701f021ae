/* Checks one period of an epoch ("Epochs" in docs/reference/specification.md). */
#ifndef SIBAUTH_EPOCH_H
#define SIBAUTH_EPOCH_H

#include "identity.h"

/* Makes a header that of its epoch's first period. Returns 0, or -1 if no header can state that time. */
int sibauth_epoch_rewind(uint8_t *header, size_t length);

/* One period. `first` is the signed bytes with the rewound header. */
struct period {
  const struct identity *identity;
  const uint8_t *first;
  size_t first_length;
};

/* Turns the id of the cell's key into that of the epoch, which covers all but the period's index and token. */
void sibauth_epoch_id(const struct period *period, uint8_t id[SIBAUTH_KEY_ID_BYTES]);

/*
 * Returns 1 if the period verifies, and then leaves in `state` what later periods are checked against. With `held`,
 * `state` is what an earlier call left for the same id.
 */
int sibauth_epoch_verifies(const struct period *period, uint8_t state[32], int held);

#endif

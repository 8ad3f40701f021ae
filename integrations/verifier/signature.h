/*
 * Checks a signature, through the cache of keys ("The signed bytes", "The signature" in
 * docs/reference/specification.md).
 */
#ifndef SIBAUTH_SIGNATURE_H
#define SIBAUTH_SIGNATURE_H

#include "identity.h"

/* Whether the anchor has the extension's scheme and lists the cell's first PLMN. */
int sibauth_identity_is_anchored(const struct identity *identity);

/*
 * Returns 1 if the signature verifies under one of the verifier's anchors, and leaves that one in `identity`.
 * `radio` is read only where the signature is bound to one.
 */
int sibauth_signature_verifies(struct sibauth_verifier *verifier, struct identity *identity,
                               const struct message *message, const struct sibauth_radio *radio);

#endif

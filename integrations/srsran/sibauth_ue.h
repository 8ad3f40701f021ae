/* What srsUE calls to check a SIB1 (docs/ran/srsran.md). It has no lock: srsUE's RRC runs on one thread. */
#ifndef SIBAUTH_UE_H
#define SIBAUTH_UE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Returns 1 if the transport block holds a fresh SIB1, signed for this radio under the trust anchor that SIBAUTH_ANCHOR
 * names, and otherwise 0. It prints the verdict on standard error. Without a sound anchor it ends the process.
 */
int sibauth_ue_accepts(const uint8_t *block, size_t block_bytes, uint32_t pci, uint32_t ssb_arfcn);

#ifdef __cplusplus
}
#endif

#endif

/*
 * What srsenb calls to broadcast a signed SIB1 (docs/ran/srsran.md, which lists the environment's settings). It serves
 * one cell, and has no lock: srsenb schedules one slot at a time. A bad setting ends the process at the first call.
 */
#ifndef SIBAUTH_GNB_H
#define SIBAUTH_GNB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* SIB1's grant. */
uint32_t sibauth_gnb_prbs(void);
uint32_t sibauth_gnb_mcs(void);

/* Call it for every slot, with the system frame number. */
void sibauth_gnb_slot(uint32_t frame);

/*
 * Fills a transport block of that slot with the period's signed SIB1, and zeros after it. Where there is none, or it
 * does not fit, the block gets the unsigned `sib1`, which must lie outside it.
 */
void sibauth_gnb_fill(uint8_t *block, size_t block_bytes, const uint8_t *sib1, size_t sib1_bytes);

#ifdef __cplusplus
}
#endif

#endif

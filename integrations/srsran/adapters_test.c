/*
 * Calls both adapters as srsenb and srsUE do, with no radio between them: adapters_test SIB1-HEX BLOCK-BYTES PCI.
 * It prints the grant, and then 1 or 0 for each SIB1 that the UE took or refused.
 */
#define _POSIX_C_SOURCE 200809L
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sibauth_feed.h"
#include "sibauth_gnb.h"
#include "sibauth_ue.h"

/* Twelve periods at 0.4 times the wall clock, across the wrap of the frame number. */
enum { FIRST_FRAME = 912, FRAMES = 192, FRAME_WALL_MS = 25, SSB_ARFCN = 368410 };

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  uint8_t sib1[SIBAUTH_MAX_MESSAGE_BYTES];
  size_t length = sibauth_from_hex(argv[1], sib1), block_bytes = (size_t)atoi(argv[2]);
  uint8_t *block = malloc(block_bytes);
  printf("%u %u ", (unsigned)sibauth_gnb_prbs(), (unsigned)sibauth_gnb_mcs());
  for (uint32_t frame = FIRST_FRAME; frame < FIRST_FRAME + FRAMES; frame++) {
    sibauth_gnb_slot(frame % 1024);
    if (frame % 2 == 0) {
      memset(block, 0xff, block_bytes);
      sibauth_gnb_fill(block, block_bytes, sib1, length);
      printf("%d", sibauth_ue_accepts(block, block_bytes, (uint32_t)atoi(argv[3]), SSB_ARFCN));
    }
    poll(NULL, 0, FRAME_WALL_MS);
  }
  free(block);
  return 0;
}

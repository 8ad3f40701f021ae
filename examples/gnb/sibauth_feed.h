/*
 * The gNB's end of the feed (docs/reference/feed.md): hands system information to a station, and keeps the signed
 * periods that come back. C99 and POSIX. No call blocks, allocates or reads a clock. Times are Unix milliseconds.
 *
 * A radio that keeps wall time takes its periods with sibauth_feed_get. A simulated one, which runs slower or faster,
 * calls sibauth_feed_simulate once and takes them with sibauth_feed_latch.
 *
 * One struct serves one cell. It is not locked: use it from one thread, or under one mutex.
 */
#ifndef SIBAUTH_FEED_H
#define SIBAUTH_FEED_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIBAUTH_SIB1_PERIOD_MS 160
#define SIBAUTH_MAX_MESSAGE_BYTES 372 /* TS 38.331, 5.2.1 */
#define SIBAUTH_MAX_STATIONS 10
#define SIBAUTH_SIB1 0   /* the channel of SIB1 */
#define SIBAUTH_MAX_SI 8 /* channels 1 to 8 are for other system information */
#define SIBAUTH_HELD_PERIODS 16

struct sibauth_period {
  int64_t start_ms;
  size_t length; /* 0 where none is held */
  uint8_t bytes[SIBAUTH_MAX_MESSAGE_BYTES];
};

struct sibauth_message {
  uint32_t tag;
  int answered; /* on this connection */
  int64_t period_ms;
  struct sibauth_period plain; /* as handed over, with the start of its first period */
  struct sibauth_period held[SIBAUTH_HELD_PERIODS];
};

struct sibauth_channel {
  size_t count;
  struct sibauth_message messages[2]; /* the one on the air, and the one that is to replace it */

  /* What a simulated radio sends in the period that it is in. */
  int is_latched;
  int64_t latched_number;
  struct sibauth_period latched;
};

/* The time by which the gNB picks its SIB1, and what the station says of it. */
struct sibauth_radio_clock {
  int64_t window_ms;              /* 0 unless the radio is simulated */
  int known, used;                /* whether a SIB1 was asked for at all, and since the last poll */
  int64_t earliest_ms, latest_ms; /* the times that were asked for between two polls */
  int64_t offset_ms;              /* radio minus wall clock */
  int reported, refused;          /* whether CLOCK was sent on this connection, and answered with ERROR */
  int64_t reported_ms, warned_ms;
  char warning[256]; /* the text of the latest DRIFT */
};

/* About 160 kB: make it static, or allocate it once. */
struct sibauth_feed {
  /* These three may be read. */
  int fd;            /* for poll(2); -1 between connections */
  size_t station;    /* the index of the socket in use, or the next to be tried */
  char trouble[256]; /* any drift, then the latest fault, in printable ASCII; empty once both are over */

  const char *const *paths;
  size_t stations;
  int64_t tried_ms[SIBAUTH_MAX_STATIONS];
  int64_t now_ms, deadline_ms;
  int greeted;
  uint32_t last_tag, troubled_tag;
  char fault[256];
  struct sibauth_radio_clock radio;
  struct sibauth_channel channels[1 + SIBAUTH_MAX_SI];
  size_t in_length, out_length;
  char in[4096], out[32768];
};

/* `paths` are the stations' sockets, and must outlive the feed. Returns -1 for none, too many, or one too long. */
int sibauth_feed_init(struct sibauth_feed *feed, const char *const *paths, size_t count);

/*
 * Hands over an unsigned BCCH-DL-SCH-Message whose periods begin at start_ms. From then on it replaces the channel's
 * earlier one. SIB1's period is SIBAUTH_SIB1_PERIOD_MS, and other channels need a SIB1 first. Returns -1 for a bad
 * argument, and while an earlier replacement that starts sooner is still waiting for its start.
 */
int sibauth_feed_set(struct sibauth_feed *feed, size_t channel, int64_t start_ms, int64_t period_ms,
                     const uint8_t *bytes, size_t length);

/* Stops the signing of a channel, and discards what is held for it. */
void sibauth_feed_end(struct sibauth_feed *feed, size_t channel);

/*
 * Does all the input and output, moves to the next station where need be, and names drift in `trouble`. Call it every
 * 10 ms or so, with the wall clock's time.
 */
void sibauth_feed_poll(struct sibauth_feed *feed, int64_t now_ms);

/*
 * The signed message of the period in which air_ms lies, or NULL. It makes no system call. Every call within a period
 * gives the same bytes. Copy them before the next call that changes the feed. It notes SIB1's air_ms in the
 * feed, const though that is, and the next poll names a drift of over 50 ms from the wall clock.
 */
const struct sibauth_period *sibauth_feed_get(const struct sibauth_feed *feed, size_t channel, int64_t air_ms);

/*
 * Declares a radio that does not keep wall time. window_ms is the validity window with which the stations sign. Times
 * given to sibauth_feed_set stay those of the wall clock. Returns -1 for a window of less than 500 ms.
 */
int sibauth_feed_simulate(struct sibauth_feed *feed, int64_t window_ms);

/*
 * The signed message for a simulated radio's period, or NULL. `number` is any count that changes from one of the
 * channel's periods to the next, such as the frame number over 16 for SIB1. The first call with a number takes what is
 * signed for the time of the last poll, so poll just before. Further calls with it give the same, even if that is NULL
 * or has gone stale; `trouble` warns once three quarters of the window have passed. It makes no system call, and gives
 * NULL without sibauth_feed_simulate.
 */
const struct sibauth_period *sibauth_feed_latch(struct sibauth_feed *feed, size_t channel, int64_t number);

void sibauth_feed_close(struct sibauth_feed *feed);

/* Returns how many bytes the hex digits gave, or 0 if they are none, not whole or too many. */
size_t sibauth_from_hex(const char *hex, uint8_t bytes[SIBAUTH_MAX_MESSAGE_BYTES]);

#ifdef __cplusplus
}
#endif

#endif

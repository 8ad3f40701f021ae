/* Acts as a gNB without a radio: prints each period's signed SIB1 as a line that `sibauth verify` reads. */
#define _POSIX_C_SOURCE 200809L
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sibauth_feed.h"

enum { ALL_SIGNED = 0, SOME_UNSIGNED = 1, CANNOT_RUN = 2 };
enum { LEAD_MS = 1000, TICK_MS = 10, MAX_PERIODS = 1000000000 };

static struct sibauth_feed feed;

static struct {
  double speed;     /* the radio's time for each unit of wall time; 0 where none was given */
  double window_ms; /* 0 where frames are counted */
  double repeats;   /* transmissions in a period */
} radio = {0, 0, 1};

static int64_t clock_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void print_time(FILE *stream, int64_t ms) {
  time_t seconds = (time_t)(ms / 1000);
  struct tm utc;
  char text[32];
  strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &utc));
  fprintf(stream, "%s.%03dZ", text, (int)(ms % 1000));
}

static void serve_until(int64_t until_ms) {
  for (int64_t now_ms; (now_ms = clock_ms()) < until_ms;) {
    sibauth_feed_poll(&feed, now_ms);
    struct pollfd input = {.fd = feed.fd, .events = POLLIN};
    poll(&input, 1, until_ms - now_ms < TICK_MS ? (int)(until_ms - now_ms) : TICK_MS);
  }
}

static int refuse(const char *cause) {
  fprintf(stderr, "error: %s\nusage: gnb [--speed X] [--window MS] [--repeats N] SIB1-HEX PERIODS SOCKET...\n", cause);
  return CANNOT_RUN;
}

static int read_number(const char *text, double least, double most, double *value) {
  char *rest;
  *value = strtod(text, &rest);
  return !*rest && *value >= least && *value <= most;
}

/* Returns what is wrong with the option, or NULL. */
static const char *read_option(const char *name, const char *text) {
  if (strcmp(name, "--speed") == 0) {
    return read_number(text, 0.01, 100, &radio.speed) ? NULL : "--speed is not from 0.01 to 100";
  }
  if (strcmp(name, "--window") == 0) {
    return read_number(text, 500, 600000, &radio.window_ms) ? NULL : "--window is not from 500 to 600000 milliseconds";
  }
  if (strcmp(name, "--repeats") == 0) {
    int is_whole = read_number(text, 1, 8, &radio.repeats) && radio.repeats == (int)radio.repeats;
    return is_whole ? NULL : "--repeats is not a number from 1 to 8";
  }
  return "there is no such option";
}

static void report(int64_t at_ms, const char *kind, const char *text) {
  print_time(stderr, at_ms);
  fprintf(stderr, " %s: %s\n", kind, text);
}

/* Sends the SIB1 that is due `elapsed_ms` of the radio's time after the start. Returns whether it was signed. */
static int transmit(int64_t start_ms, int64_t elapsed_ms) {
  static int was_troubled;
  int is_simulated = radio.speed > 0 || radio.window_ms > 0;
  int64_t sent_ms = start_ms + (radio.speed > 0 ? (int64_t)((double)elapsed_ms / radio.speed) : elapsed_ms);
  serve_until(sent_ms);
  if (is_simulated) sibauth_feed_poll(&feed, sent_ms = clock_ms());
  const struct sibauth_period *period =
      radio.window_ms > 0 ? sibauth_feed_latch(&feed, SIBAUTH_SIB1, elapsed_ms / SIBAUTH_SIB1_PERIOD_MS)
                          : sibauth_feed_get(&feed, SIBAUTH_SIB1, start_ms + elapsed_ms);
  if (!period) {
    report(sent_ms, "unsigned", feed.trouble[0] ? feed.trouble : "its signature did not come in time");
    return 0;
  }
  if (is_simulated && feed.trouble[0] && !was_troubled) report(sent_ms, "warning", feed.trouble);
  was_troubled = feed.trouble[0] != '\0';
  print_time(stdout, sent_ms);
  putchar(' ');
  for (size_t at = 0; at < period->length; at++) printf("%02x", period->bytes[at]);
  putchar('\n');
  return 1;
}

int main(int argc, char **argv) {
  for (; argc > 2 && strncmp(argv[1], "--", 2) == 0; argc -= 2, argv += 2) {
    const char *cause = read_option(argv[1], argv[2]);
    if (cause) return refuse(cause);
  }
  if (argc < 4) return refuse("an argument is missing");
  uint8_t sib1[SIBAUTH_MAX_MESSAGE_BYTES];
  size_t length = sibauth_from_hex(argv[1], sib1);
  char *rest;
  long periods = strtol(argv[2], &rest, 10), unsigned_periods = 0;
  if (*rest || periods < 1 || periods > MAX_PERIODS) return refuse("PERIODS is not a number from 1 to 1000000000");
  if (sibauth_feed_init(&feed, (const char *const *)argv + 3, (size_t)argc - 3) < 0) {
    return refuse("there are more than 10 sockets, or a path is empty or too long for one");
  }
  if (radio.window_ms > 0 && sibauth_feed_simulate(&feed, (int64_t)radio.window_ms) < 0) {
    return refuse("--window is too short");
  }
  /* A real gNB gives the time of a frame whose number is a multiple of 16. */
  int64_t start_ms = ((clock_ms() + LEAD_MS) / SIBAUTH_SIB1_PERIOD_MS + 1) * SIBAUTH_SIB1_PERIOD_MS;
  if (sibauth_feed_set(&feed, SIBAUTH_SIB1, start_ms, SIBAUTH_SIB1_PERIOD_MS, sib1, length) < 0) {
    return refuse("SIB1-HEX is not 1 to 372 bytes in hex");
  }

  for (int64_t i = 0, repeats = (int64_t)radio.repeats; i < periods; i++) {
    int is_signed = 1;
    for (int64_t repeat = 0; repeat < repeats; repeat++) {
      is_signed &= transmit(start_ms, (i * repeats + repeat) * SIBAUTH_SIB1_PERIOD_MS / repeats);
      if (fflush(stdout) != 0) {
        perror("error: cannot write to standard output");
        return CANNOT_RUN;
      }
    }
    unsigned_periods += !is_signed;
  }
  sibauth_feed_close(&feed);
  if (unsigned_periods == 0) return ALL_SIGNED;
  fprintf(stderr, "%ld of %ld periods were unsigned\n", unsigned_periods, periods);
  return SOME_UNSIGNED;
}

#define _POSIX_C_SOURCE 200809L
#include "sibauth_gnb.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sibauth_feed.h"

enum {
  FRAMES_PER_PERIOD = 16,
  MAX_MCS = 9, /* TS 38.214, 5.1.3.1: only QPSK for the SI-RNTI */
  MAX_PRBS = 96,
  WARN_EVERY_MS = 1000
};

static struct {
  int is_read;
  uint32_t prbs, mcs;
  size_t stations;
  const char *paths[SIBAUTH_MAX_STATIONS + 1];
  char sockets[2048];
  struct sibauth_period recording;
  FILE *log;
} settings;

static struct sibauth_feed feed;
static struct sibauth_period handed_over;
static int64_t now_ms, warned_ms, period_number;

static void refuse(const char *name, const char *need) {
  fprintf(stderr, "sibauth: error: %s must be %s\n", name, need);
  _Exit(2); /* exit() would run srsenb's destructors under its other threads */
}

static uint32_t number_setting(const char *name, long fallback, long least, long most, const char *need) {
  const char *text = getenv(name);
  char *rest;
  if (!text) return (uint32_t)fallback;
  long value = strtol(text, &rest, 10);
  if (rest == text || *rest || value < least || value > most) refuse(name, need);
  return (uint32_t)value;
}

static void open_feed(const char *sockets) {
  const char *need = "1 to 10 sockets with colons between them, each of at most 107 characters";
  char *rest;
  if (strlen(sockets) >= sizeof settings.sockets) refuse("SIBAUTH_FEED", need);
  strcpy(settings.sockets, sockets);
  for (char *path = strtok_r(settings.sockets, ":", &rest); path && settings.stations <= SIBAUTH_MAX_STATIONS;
       path = strtok_r(NULL, ":", &rest)) {
    settings.paths[settings.stations++] = path;
  }
  if (sibauth_feed_init(&feed, settings.paths, settings.stations) < 0) refuse("SIBAUTH_FEED", need);
  need = "the signer's window in milliseconds, from 500 to 600000";
  if (sibauth_feed_simulate(&feed, number_setting("SIBAUTH_WINDOW_MS", 2000, 0, 600000, need)) < 0) {
    refuse("SIBAUTH_WINDOW_MS", need);
  }
}

static void read_settings(void) {
  if (settings.is_read) return;
  settings.is_read = 1;
  const char *sockets = getenv("SIBAUTH_FEED"), *recording = getenv("SIBAUTH_REPLAY"), *log = getenv("SIBAUTH_LOG");
  settings.prbs = number_setting("SIBAUTH_PRBS", 14, 1, MAX_PRBS, "from 1 to 96");
  settings.mcs = number_setting("SIBAUTH_MCS", 8, 0, MAX_MCS, "from 0 to 9, since system information is sent in QPSK");
  if (log && !(settings.log = fopen(log, "w"))) refuse("SIBAUTH_LOG", "a file that can be written");
  if (sockets && recording) refuse("SIBAUTH_REPLAY", "unset where SIBAUTH_FEED is set");
  if (sockets) open_feed(sockets);
  if (recording && !(settings.recording.length = sibauth_from_hex(recording, settings.recording.bytes))) {
    refuse("SIBAUTH_REPLAY", "1 to 372 bytes in hex");
  }
  if (!sockets && !recording) fprintf(stderr, "sibauth: SIBAUTH_FEED is not set, so SIB1 goes out unsigned\n");
}

uint32_t sibauth_gnb_prbs(void) {
  read_settings();
  return settings.prbs;
}

uint32_t sibauth_gnb_mcs(void) {
  read_settings();
  return settings.mcs;
}

static void warn(const char *text) {
  if (now_ms >= warned_ms && now_ms - warned_ms < WARN_EVERY_MS) return;
  warned_ms = now_ms;
  fprintf(stderr, "sibauth: %s\n", text);
}

void sibauth_gnb_slot(uint32_t frame) {
  struct timespec now;
  read_settings();
  clock_gettime(CLOCK_REALTIME, &now);
  now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
  period_number = frame / FRAMES_PER_PERIOD;
  if (settings.stations == 0) return;
  sibauth_feed_poll(&feed, now_ms);
  if (feed.trouble[0]) warn(feed.trouble);
}

static void hand_over(const uint8_t *sib1, size_t length) {
  if (length == handed_over.length && memcmp(sib1, handed_over.bytes, length) == 0) return;
  if (sibauth_feed_set(&feed, SIBAUTH_SIB1, now_ms, SIBAUTH_SIB1_PERIOD_MS, sib1, length) < 0) {
    warn("the feed does not take this SIB1");
    return;
  }
  handed_over.length = length;
  memcpy(handed_over.bytes, sib1, length);
}

/* A line that `sibauth verify` reads. */
static void log_block(const uint8_t *block, size_t length) {
  time_t seconds = (time_t)(now_ms / 1000);
  struct tm utc;
  char text[32];
  strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &utc));
  fprintf(settings.log, "%s.%03dZ ", text, (int)(now_ms % 1000));
  for (size_t i = 0; i < length; i++) fprintf(settings.log, "%02x", block[i]);
  fputc('\n', settings.log);
  if (fflush(settings.log) != 0) warn("cannot write to SIBAUTH_LOG");
}

void sibauth_gnb_fill(uint8_t *block, size_t block_bytes, const uint8_t *sib1, size_t sib1_bytes) {
  read_settings();
  const struct sibauth_period *period = settings.recording.length > 0 ? &settings.recording : NULL;
  if (settings.stations > 0) {
    hand_over(sib1, sib1_bytes);
    period = sibauth_feed_latch(&feed, SIBAUTH_SIB1, period_number);
  }
  size_t length = period ? period->length : sib1_bytes;
  memset(block, 0, block_bytes);
  if (length <= block_bytes) {
    memcpy(block, period ? period->bytes : sib1, length);
  } else {
    char text[160];
    snprintf(text, sizeof text, "SIB1 takes %zu bytes, and its grant carries %zu; raise SIBAUTH_PRBS or SIBAUTH_MCS",
             length, block_bytes);
    warn(text);
    if (sib1_bytes <= block_bytes) memcpy(block, sib1, sib1_bytes);
  }
  if (settings.log) log_block(block, block_bytes);
}

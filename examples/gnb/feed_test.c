/* The library against two scripted stations, on a clock that the test sets. Run it in an empty directory. */
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "sibauth_feed.h"

static const char *const PATHS[] = {"a", "b"};
static const uint8_t OLD[] = {0x01}, NEW[] = {0x02};
static struct sibauth_feed feed;
static int listeners[2], peer = -1;
static int64_t now_ms;

static void at(int64_t ms) {
  sibauth_feed_poll(&feed, now_ms = ms);
}

static void say(const char *text) {
  assert(write(peer, text, strlen(text)) == (ssize_t)strlen(text));
  at(now_ms);
}

static void expect(const char *text) {
  char got[256] = "";
  at(now_ms);
  assert(read(peer, got, sizeof got - 1) != 0);
  if (strcmp(got, text) != 0) fprintf(stderr, "expected:\n%sgot:\n%s", text, got);
  assert(strcmp(got, text) == 0);
}

static void answer(int station, const char *greeting) {
  if (peer >= 0) close(peer);
  peer = accept(listeners[station], NULL, NULL);
  assert(peer >= 0 && fcntl(peer, F_SETFL, O_NONBLOCK) == 0);
  say(greeting);
}

/* The first byte that would be sent at that time, or 0. */
static int sent(size_t channel, int64_t air_ms) {
  const struct sibauth_period *period = sibauth_feed_get(&feed, channel, air_ms);
  return period ? period->bytes[0] : 0;
}

/* Station a is connected, and has signed the periods from 1000 to 1640. */
static void begin(size_t stations) {
  for (int i = 0; i < 2; i++) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strcpy(address.sun_path, PATHS[i]);
    if (listeners[i]) close(listeners[i]), unlink(PATHS[i]);
    listeners[i] = socket(AF_UNIX, SOCK_STREAM, 0);
    assert(bind(listeners[i], (struct sockaddr *)&address, sizeof address) == 0);
    assert(listen(listeners[i], 8) == 0 && fcntl(listeners[i], F_SETFL, O_NONBLOCK) == 0);
  }
  if (feed.stations) sibauth_feed_close(&feed);
  assert(sibauth_feed_init(&feed, PATHS, stations) == 0);
  assert(sibauth_feed_set(&feed, 1, 1000, 320, OLD, 1) == -1);
  assert(sibauth_feed_set(&feed, SIBAUTH_SIB1, 1000, 160, OLD, 1) == 0);
  at(500);
  answer(0, "SIBAUTH-FEED 1\n");
  expect("SIB1 1 1000 01\n");
  say("SIGNED 1 1000 a0\nSIGNED 1 1160 a1\nSIGNED 1 1320 a2\nSIGNED 1 14");
  say("80 a3\n");
  at(1000);
}

static void bytes_are_for_their_period_only(void) {
  begin(2);
  assert(sent(0, 999) == 0 && sent(0, 1000) == 0xa0 && sent(0, 1159) == 0xa0 && sent(0, 1160) == 0xa1);
  assert(sent(0, 1639) == 0xa3 && sent(0, 1640) == 0 && sent(0, 1000 + 16 * 160) == 0);
  say("SIGNED 1 1000 ff\nSIGNED 1 3560 ff\nSIGNED 9 1640 ff\n");
  assert(sent(0, 1000) == 0xa0 && sent(0, 3560) == 0 && sent(0, 1640) == 0);
}

static void a_new_sib1_replaces_what_was_signed_ahead(void) {
  begin(2);
  assert(sibauth_feed_set(&feed, SIBAUTH_SIB1, 1320, 160, NEW, 1) == 0);
  assert(sibauth_feed_set(&feed, SIBAUTH_SIB1, 1480, 160, NEW, 1) == -1);
  expect("SIB1 2 1320 02\n");
  assert(sent(0, 1160) == 0xa1 && sent(0, 1320) == 0 && sent(0, 1480) == 0);
  say("SIGNED 1 1640 a4\nSIGNED 2 1320 b2\n");
  assert(sent(0, 1320) == 0xb2 && sent(0, 1640) == 0);
  say("STOPPED 2 no-quorum\n");
  answer(1, "SIBAUTH-FEED 1\n");
  expect("SIB1 1 1000 01\nSIB1 2 1320 02\n");
  at(1320);
  assert(sent(0, 1320) == 0xb2 && sibauth_feed_set(&feed, SIBAUTH_SIB1, 1480, 160, NEW, 1) == 0);
}

static void other_system_information(void) {
  begin(2);
  assert(sibauth_feed_set(&feed, 1, 1000, 80, OLD, 1) == 0 && sibauth_feed_set(&feed, 1, 1080, 320, NEW, 1) == 0);
  expect("SI 2 1000 80 01\nSI 3 1080 320 02\n");
  say("SIGNED 2 1000 c0\nSIGNED 2 1080 c1\nSIGNED 3 1080 d0\nSTOPPED 3 unapproved \033[2J\n");
  assert(sent(1, 1079) == 0xc0 && sent(1, 1080) == 0xd0 && sent(1, 1399) == 0xd0 && sent(1, 1400) == 0);
  assert(feed.station == 0 && strcmp(feed.trouble, "a: unapproved ?[2J") == 0);
  at(1080);
  expect("END 2\n");
  sibauth_feed_end(&feed, 1);
  expect("END 3\n");
  assert(sent(1, 1080) == 0);
}

static void takes_over(void) {
  answer(1, "SIBAUTH-FEED 1\n");
  expect("SIB1 1 1000 01\n");
  say("SIGNED 1 1480 b3\nSIGNED 1 1640 b4\n");
  assert(sent(0, 1480) == 0xa3 && sent(0, 1640) == 0xb4 && feed.trouble[0] == '\0');
}

static void a_bad_station_is_left(void) {
  static char endless[4097], oversize[800] = "SIGNED 1 1640 ";
  memset(endless, 'x', 4096);
  memset(oversize + 14, 'a', 2 * 373);
  strcat(oversize, "\n");
  const char *const faults[] = {"STOPPED 1 halted by a notice\n", "SIGNED 1 1641 ff\n", "SIGNED 1 1640 f\n",
                                "SIGNED 1 99999999999999999999999 ff\n", "SIGNED 1 840 ff\n", endless, oversize};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    begin(2);
    say(faults[i]);
    assert(feed.trouble[0] == 'a');
    takes_over();
  }
}

static void a_silent_station_is_left_while_periods_are_in_hand(void) {
  begin(2);
  while (feed.station == 0 && now_ms < 2000) at(now_ms + 10);
  assert(now_ms > 1320 && now_ms <= 1420);
  takes_over();
}

static void another_version_is_left(void) {
  begin(2);
  say("STOPPED 1 no-key\n");
  answer(1, "SIBAUTH-FEED 2\n");
  assert(feed.station == 0 && strstr(feed.trouble, "version 1"));
  /* Both have now been tried, and neither is dialled again at once. */
  answer(0, "SIBAUTH-FEED 2\n");
  at(1249);
  assert(feed.fd < 0);
  at(1250);
  takes_over();
}

static void an_only_station_is_waited_for(void) {
  begin(1);
  say("STOPPED 1 no-quorum two are down\n");
  at(9000);
  assert(sent(0, 9000) == 0 && strcmp(feed.trouble, "a: no-quorum two are down") == 0);
  say("SIGNED 1 9000 e0\n");
  assert(sent(0, 9000) == 0xe0 && feed.trouble[0] == '\0');
}

/* The first byte that a simulated radio would send in that period, or 0. */
static int latched(size_t channel, int64_t number) {
  const struct sibauth_period *period = sibauth_feed_latch(&feed, channel, number);
  return period ? period->bytes[0] : 0;
}

/* Polls up to that time, while the station keeps signing 960 ms ahead. A period's byte is a0 plus its number. */
static void run_until(int64_t until_ms) {
  while (now_ms < until_ms) {
    at(now_ms + 10);
    if ((now_ms - 1000) % 160 != 10) continue;
    for (int number = (int)(now_ms - 1000) / 160, end = number + 6; number <= end; number++) {
      char line[64];
      sprintf(line, "SIGNED 1 %d %02x\n", 1000 + number * 160, (0xa0 + number) & 0xff);
      say(line);
    }
  }
}

static void drift_is_named_before_a_verifier_would_refuse(void) {
  /* Speeds in hundredths, with a transmission in every second frame. */
  static const int speeds[] = {30, 95, 105, 540};
  for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
    begin(1);
    int64_t air_ms = 1000;
    for (; !feed.trouble[0]; air_ms += 20) {
      run_until(1000 + (air_ms - 1000) * 100 / speeds[i]);
      if (feed.trouble[0]) break;
      assert(sent(0, air_ms) != 0 && air_ms - now_ms <= 100 && now_ms - air_ms <= 100);
    }
    assert(strstr(feed.trouble, speeds[i] < 100 ? "ms behind the wall clock" : "ms ahead of the wall clock"));
    assert(sent(0, now_ms) != 0);
    at(now_ms + 10);
    assert(feed.trouble[0] == '\0');
  }
}

static void a_radio_that_keeps_time_does_not_drift(void) {
  begin(1);
  for (int64_t air_ms = 1000; air_ms < 5000; air_ms += 160) {
    while (now_ms < air_ms) run_until(now_ms + 10), assert(feed.trouble[0] == '\0');
    assert(sent(0, air_ms) != 0 && sent(0, air_ms + 320) != 0);
  }
  /* A late poll is no drift, but a radio that stands still is. */
  at(now_ms + 150);
  assert(feed.trouble[0] == '\0');
  run_until(now_ms + 500);
  assert(strstr(feed.trouble, "behind"));
  sibauth_feed_end(&feed, SIBAUTH_SIB1);
  at(now_ms);
  assert(feed.trouble[0] == '\0');
}

static void a_simulated_period_keeps_its_bytes(void) {
  begin(1);
  assert(latched(0, 0) == 0 && sibauth_feed_simulate(&feed, 499) == -1 && sibauth_feed_simulate(&feed, 2000) == 0);
  assert(latched(0, 63) == 0xa0 && latched(0, 0) == 0xa0 && latched(SIBAUTH_MAX_SI + 1, 0) == 0);
  expect("CLOCK 1000\n");
  run_until(2500);
  assert(latched(0, 0) == 0xa0 && feed.trouble[0] == '\0');
  expect("CLOCK 1000\n");
  run_until(2510);
  assert(strstr(feed.trouble, "1510 ms old, in a window of 2000 ms"));
  run_until(4200);
  assert(latched(0, 0) == 0xa0 && latched(0, 1) == 0xb4);
  expect("CLOCK 4200\n");
  assert(feed.trouble[0] == '\0');

  /* Neither a new SIB1 nor a late signature changes a period that has begun. */
  assert(sibauth_feed_set(&feed, SIBAUTH_SIB1, 4200, 160, NEW, 1) == 0);
  assert(sibauth_feed_set(&feed, 1, 4200, 320, OLD, 1) == 0);
  assert(latched(0, 1) == 0xb4 && latched(0, 2) == 0);
  say("SIGNED 2 4200 c0\nSIGNED 3 4200 d0\n");
  assert(latched(0, 2) == 0 && latched(0, 3) == 0xc0 && latched(1, 3) == 0xd0);
  sibauth_feed_end(&feed, 1);
  assert(latched(1, 3) == 0);
}

static void the_station_hears_the_clock_and_names_drift(void) {
  begin(2);
  expect("");
  sent(0, 1020);
  expect("CLOCK 1020\n");
  run_until(1190);
  sent(0, 1190);
  expect("");
  run_until(1200);
  sent(0, 1200);
  expect("CLOCK 1200\n");
  say("DRIFT -300 the radio is \033 late\n");
  assert(strcmp(feed.trouble, "the radio is ? late") == 0);
  while (now_ms < 2190) sent(0, now_ms), run_until(now_ms + 10);
  assert(strcmp(feed.trouble, "the radio is ? late") == 0);
  at(2200);
  assert(feed.trouble[0] == '\0');
  say("DRIFT 60 early\nSTOPPED 1 halted\n");
  assert(strcmp(feed.trouble, "early; a: halted") == 0);
  answer(1, "SIBAUTH-FEED 1\nDRIFT soon\n");
  assert(strstr(feed.trouble, "b: it sent a DRIFT line that cannot be read"));
}

static void a_station_that_does_not_know_clock_is_told_once(void) {
  begin(2);
  sent(0, 1000);
  expect("CLOCK 1000\n");
  say("ERROR what?\n");
  run_until(1200);
  sent(0, 1200);
  expect("");
  assert(feed.trouble[0] == '\0');

  /* The next station is asked again, and its refusal of a message is not taken for one of CLOCK. */
  say("STOPPED 1 no-key\n");
  answer(1, "SIBAUTH-FEED 1\nSIGNED 1 1160 b1\n");
  assert(sibauth_feed_set(&feed, 1, 9000, 320, OLD, 1) == 0 && sibauth_feed_set(&feed, 2, 9000, 320, NEW, 1) == 0);
  sent(0, 1200);
  expect("SIB1 1 1000 01\nSI 2 9000 320 01\nSI 3 9000 320 02\nCLOCK 1200\n");
  say("ERROR it is cut short\nERROR expected SIB1 TAG START HEX, SI TAG START PERIOD HEX or END TAG\n");
  assert(strcmp(feed.trouble, "b: it is cut short") == 0);
  run_until(1400);
  sent(0, 1400);
  expect("");
}

int main(void) {
  bytes_are_for_their_period_only();
  a_new_sib1_replaces_what_was_signed_ahead();
  other_system_information();
  a_bad_station_is_left();
  a_silent_station_is_left_while_periods_are_in_hand();
  another_version_is_left();
  an_only_station_is_waited_for();
  drift_is_named_before_a_verifier_would_refuse();
  a_radio_that_keeps_time_does_not_drift();
  a_simulated_period_keeps_its_bytes();
  the_station_hears_the_clock_and_names_drift();
  a_station_that_does_not_know_clock_is_told_once();
  puts("passed");
  return 0;
}

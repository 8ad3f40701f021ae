#define _POSIX_C_SOURCE 200809L
#include "sibauth_feed.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
  FIRST_ANSWER_MS = 500, /* a station has this long to sign what is new to it */
  PATIENCE_MS = 100,     /* and this long once less than two periods are in hand */
  RETRY_MS = 250,        /* between two connections to one station */
  READS_PER_POLL = 16,   /* so that a station that floods cannot hold up the caller */
  MAX_DRIFT_MS = 50,     /* half of what a verifier tolerates by default */
  CLOCK_EVERY_MS = 200,  /* between two CLOCK lines */
  WARNING_MS = 1000,     /* a DRIFT stands this long, since no line says that it is over */
  MIN_WINDOW_MS = 500    /* bytes may be a period old when they are latched, and must last for another */
};

#define MAX_TIME_MS INT64_C(8640000000000000)

static int hex_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return -1;
}

size_t sibauth_from_hex(const char *hex, uint8_t bytes[SIBAUTH_MAX_MESSAGE_BYTES]) {
  size_t length = 0;
  for (; *hex; hex += 2) {
    int high = hex_digit(hex[0]), low = hex_digit(hex[1]);
    if (high < 0 || low < 0 || length == SIBAUTH_MAX_MESSAGE_BYTES) return 0;
    bytes[length++] = (uint8_t)(high << 4 | low);
  }
  return length;
}

/* Reads a number and the space after it. Returns -1 if there is none. */
static int64_t take_number(const char **text) {
  const char *at = *text;
  int64_t value = 0;
  for (; *at >= '0' && *at <= '9' && value <= MAX_TIME_MS; at++) value = value * 10 + (*at - '0');
  if (at == *text || *at != ' ' || value > MAX_TIME_MS) return -1;
  *text = at + 1;
  return value;
}

static int is_drifting(const struct sibauth_radio_clock *radio) {
  if (!radio->known) return 0;
  if (radio->window_ms > 0) return -radio->offset_ms > radio->window_ms / 4 * 3;
  return radio->offset_ms > MAX_DRIFT_MS || radio->offset_ms < -MAX_DRIFT_MS;
}

/* Drift comes first, because it can be what makes a station seem late. */
static void write_trouble(struct sibauth_feed *feed) {
  const struct sibauth_radio_clock *radio = &feed->radio;
  char *text = feed->trouble;
  size_t size = sizeof feed->trouble;
  int64_t offset_ms = radio->offset_ms;
  if (radio->warning[0] || !is_drifting(radio)) {
    memcpy(text, radio->warning, size);
  } else if (radio->window_ms > 0) {
    snprintf(text, size, "clock drift: the radio's period is %" PRId64 " ms old, in a window of %" PRId64
             " ms; sign with a longer window", -offset_ms, radio->window_ms);
  } else {
    snprintf(text, size, "clock drift: the radio is %" PRId64 " ms %s the wall clock; set a new start, or use "
             "sibauth_feed_simulate", offset_ms < 0 ? -offset_ms : offset_ms, offset_ms < 0 ? "behind" : "ahead of");
  }
  size_t length = strlen(text);
  if (feed->fault[0] && length + 3 < size) {
    snprintf(text + length, size - length, "%s%.*s", length ? "; " : "", (int)(size - length - 3), feed->fault);
  }
  for (; *text; text++) {
    if (*text < ' ' || *text > '~') *text = '?';
  }
}

/* `tag` is the message that it is about, or 0 for the connection. */
static void note(struct sibauth_feed *feed, uint32_t tag, const char *text) {
  snprintf(feed->fault, sizeof feed->fault, "%.108s: %.140s", feed->paths[feed->station], text);
  feed->troubled_tag = tag;
  write_trouble(feed);
}

void sibauth_feed_close(struct sibauth_feed *feed) {
  if (feed->fd >= 0) close(feed->fd);
  feed->fd = -1;
  feed->greeted = feed->radio.reported = feed->radio.refused = 0;
  feed->in_length = feed->out_length = 0;
}

/* Gives up on this station. The periods in hand stay, and bridge the move. */
static void leave(struct sibauth_feed *feed, const char *why) {
  if (why) note(feed, 0, why);
  sibauth_feed_close(feed);
  feed->station = (feed->station + 1) % feed->stations;
}

static void queue(struct sibauth_feed *feed, const char *head, const uint8_t *bytes, size_t length) {
  static const char digits[] = "0123456789abcdef";
  size_t head_length = strlen(head);
  if (!feed->greeted) return; /* all is sent on the greeting */
  if (head_length + 2 * length + 1 > sizeof feed->out - feed->out_length) {
    leave(feed, "it does not read");
    return;
  }
  memcpy(feed->out + feed->out_length, head, head_length);
  feed->out_length += head_length;
  for (size_t i = 0; i < length; i++) {
    feed->out[feed->out_length++] = digits[bytes[i] >> 4];
    feed->out[feed->out_length++] = digits[bytes[i] & 15];
  }
  feed->out[feed->out_length++] = '\n';
}

static void queue_message(struct sibauth_feed *feed, size_t channel, struct sibauth_message *message) {
  char head[80];
  message->answered = 0;
  if (channel == SIBAUTH_SIB1) {
    snprintf(head, sizeof head, "SIB1 %" PRIu32 " %" PRId64 " ", message->tag, message->plain.start_ms);
  } else {
    snprintf(head, sizeof head, "SI %" PRIu32 " %" PRId64 " %" PRId64 " ", message->tag, message->plain.start_ms,
             message->period_ms);
  }
  queue(feed, head, message->plain.bytes, message->plain.length);
}

static void queue_end(struct sibauth_feed *feed, const struct sibauth_message *message) {
  char head[32];
  snprintf(head, sizeof head, "END %" PRIu32, message->tag);
  queue(feed, head, NULL, 0);
}

int sibauth_feed_init(struct sibauth_feed *feed, const char *const *paths, size_t count) {
  struct sockaddr_un address;
  memset(feed, 0, sizeof *feed);
  feed->fd = -1;
  if (count == 0 || count > SIBAUTH_MAX_STATIONS) return -1;
  for (size_t i = 0; i < count; i++) {
    if (paths[i][0] == '\0' || strlen(paths[i]) >= sizeof address.sun_path) return -1;
    feed->tried_ms[i] = -RETRY_MS;
  }
  feed->paths = paths;
  feed->stations = count;
  return 0;
}

int sibauth_feed_set(struct sibauth_feed *feed, size_t channel, int64_t start_ms, int64_t period_ms,
                     const uint8_t *bytes, size_t length) {
  if (channel > SIBAUTH_MAX_SI || length == 0 || length > SIBAUTH_MAX_MESSAGE_BYTES) return -1;
  if (start_ms < 0 || start_ms > MAX_TIME_MS || period_ms <= 0 || period_ms > MAX_TIME_MS) return -1;
  if (channel == SIBAUTH_SIB1 ? period_ms != SIBAUTH_SIB1_PERIOD_MS : feed->channels[SIBAUTH_SIB1].count == 0) return -1;

  struct sibauth_channel *own = &feed->channels[channel];
  for (; own->count > 0 && own->messages[own->count - 1].plain.start_ms >= start_ms; own->count--) {
    /* A station replaces a SIB1 by itself, but must be told of other messages. */
    if (channel != SIBAUTH_SIB1) queue_end(feed, &own->messages[own->count - 1]);
  }
  if (own->count == 2) return -1;

  struct sibauth_message *message = &own->messages[own->count++];
  memset(message, 0, sizeof *message);
  if (++feed->last_tag == 0) feed->last_tag = 1;
  message->tag = feed->last_tag;
  message->period_ms = period_ms;
  message->plain.start_ms = start_ms;
  message->plain.length = length;
  memcpy(message->plain.bytes, bytes, length);
  queue_message(feed, channel, message);
  if (channel == SIBAUTH_SIB1) feed->deadline_ms = feed->now_ms + FIRST_ANSWER_MS;
  return 0;
}

void sibauth_feed_end(struct sibauth_feed *feed, size_t channel) {
  if (channel > SIBAUTH_MAX_SI) return;
  struct sibauth_channel *own = &feed->channels[channel];
  while (own->count > 0) queue_end(feed, &own->messages[--own->count]);
  own->is_latched = 0;
  if (channel == SIBAUTH_SIB1) feed->radio.known = feed->radio.used = 0;
}

static const struct sibauth_message *on_air(const struct sibauth_channel *channel, int64_t air_ms) {
  for (size_t i = channel->count; i > 0; i--) {
    if (channel->messages[i - 1].plain.start_ms <= air_ms) return &channel->messages[i - 1];
  }
  return NULL;
}

static const struct sibauth_period *held(const struct sibauth_feed *feed, size_t channel, int64_t air_ms) {
  const struct sibauth_message *message = channel <= SIBAUTH_MAX_SI ? on_air(&feed->channels[channel], air_ms) : NULL;
  if (!message) return NULL;
  int64_t number = (air_ms - message->plain.start_ms) / message->period_ms;
  const struct sibauth_period *period = &message->held[number % SIBAUTH_HELD_PERIODS];
  return period->length > 0 && period->start_ms == message->plain.start_ms + number * message->period_ms ? period : NULL;
}

static void use_time(struct sibauth_radio_clock *radio, int64_t radio_ms) {
  if (!radio->used || radio_ms < radio->earliest_ms) radio->earliest_ms = radio_ms;
  if (!radio->used || radio_ms > radio->latest_ms) radio->latest_ms = radio_ms;
  radio->known = radio->used = 1;
}

const struct sibauth_period *sibauth_feed_get(const struct sibauth_feed *feed, size_t channel, int64_t air_ms) {
  if (channel == SIBAUTH_SIB1 && feed->radio.window_ms == 0 && feed->channels[channel].count > 0 && air_ms >= 0 &&
      air_ms <= MAX_TIME_MS) {
    /* Callers rely on the const. The write is defined, since sibauth_feed_init could not have filled a const object. */
    use_time((struct sibauth_radio_clock *)(uintptr_t)&feed->radio, air_ms);
  }
  return held(feed, channel, air_ms);
}

int sibauth_feed_simulate(struct sibauth_feed *feed, int64_t window_ms) {
  if (window_ms < MIN_WINDOW_MS || window_ms > MAX_TIME_MS) return -1;
  feed->radio.window_ms = window_ms;
  return 0;
}

const struct sibauth_period *sibauth_feed_latch(struct sibauth_feed *feed, size_t channel, int64_t number) {
  if (channel > SIBAUTH_MAX_SI || feed->radio.window_ms == 0) return NULL;
  struct sibauth_channel *own = &feed->channels[channel];
  if (!own->is_latched || own->latched_number != number) {
    /* A copy, because a slow radio's period outlasts its place among those held. */
    const struct sibauth_period *period = held(feed, channel, feed->now_ms);
    if (period) own->latched = *period;
    else own->latched.length = 0;
    own->is_latched = 1;
    own->latched_number = number;
    if (channel == SIBAUTH_SIB1) feed->radio.known = feed->radio.used = 0;
  }
  if (own->latched.length == 0) return NULL;
  if (channel == SIBAUTH_SIB1) use_time(&feed->radio, own->latched.start_ms);
  return &own->latched;
}

static struct sibauth_message *find(struct sibauth_feed *feed, int64_t tag, size_t *channel) {
  for (*channel = 0; *channel <= SIBAUTH_MAX_SI; ++*channel) {
    struct sibauth_channel *own = &feed->channels[*channel];
    for (size_t i = 0; i < own->count; i++) {
      if (own->messages[i].tag == tag) return &own->messages[i];
    }
  }
  return NULL;
}

static void be_patient(struct sibauth_feed *feed) {
  if (feed->deadline_ms < feed->now_ms + PATIENCE_MS) feed->deadline_ms = feed->now_ms + PATIENCE_MS;
}

static void on_signed(struct sibauth_feed *feed, const char *fields) {
  struct sibauth_period period;
  size_t channel;
  int64_t tag = take_number(&fields);
  period.start_ms = take_number(&fields);
  period.length = sibauth_from_hex(fields, period.bytes);
  if (tag < 0 || period.start_ms < 0 || period.length == 0) {
    leave(feed, "it sent a SIGNED line that cannot be read");
    return;
  }
  struct sibauth_message *message = find(feed, tag, &channel);
  if (!message) return; /* replaced while this was on its way */
  message->answered = 1;

  int64_t offset_ms = period.start_ms - message->plain.start_ms, number = offset_ms / message->period_ms;
  int64_t elapsed_ms = feed->now_ms - message->plain.start_ms;
  int64_t running = elapsed_ms > 0 ? elapsed_ms / message->period_ms : 0;
  if (offset_ms < 0 || offset_ms % message->period_ms != 0) {
    leave(feed, "it signed for a time at which no period starts");
    return;
  }
  if (number < running || number >= running + SIBAUTH_HELD_PERIODS) return;
  if (feed->troubled_tag == tag || (feed->troubled_tag == 0 && channel == SIBAUTH_SIB1)) feed->fault[0] = '\0';

  /* The first to come stays: a phone may combine a period's repeats, so these must not differ. */
  struct sibauth_period *place = &message->held[number % SIBAUTH_HELD_PERIODS];
  if (place->length > 0 && place->start_ms == period.start_ms) return;
  *place = period;
  if (channel == SIBAUTH_SIB1) be_patient(feed);
}

static void on_stopped(struct sibauth_feed *feed, const char *fields) {
  size_t channel;
  struct sibauth_message *message = find(feed, take_number(&fields), &channel);
  if (!message) return;
  message->answered = 1;
  note(feed, message->tag, fields);
  /* A station that still signs SIB1 is worth keeping, and an only station keeps trying by itself. */
  if (channel == SIBAUTH_SIB1 && feed->stations > 1) leave(feed, NULL);
}

static void on_drift(struct sibauth_feed *feed, const char *fields) {
  if (*fields == '-' || *fields == '+') fields++;
  if (take_number(&fields) < 0) {
    leave(feed, "it sent a DRIFT line that cannot be read");
    return;
  }
  snprintf(feed->radio.warning, sizeof feed->radio.warning, "%.255s", fields);
  feed->radio.warned_ms = feed->now_ms;
}

static struct sibauth_message *find_unanswered(struct sibauth_feed *feed) {
  for (size_t channel = 0; channel <= SIBAUTH_MAX_SI; channel++) {
    struct sibauth_channel *own = &feed->channels[channel];
    for (size_t i = 0; i < own->count; i++) {
      if (!own->messages[i].answered) return &own->messages[i];
    }
  }
  return NULL;
}

/* An ERROR does not name its line. It is about CLOCK if no message awaits an answer, or if it lists the known lines. */
static void on_error(struct sibauth_feed *feed, const char *text) {
  struct sibauth_message *message = find_unanswered(feed);
  if (feed->radio.reported && (!message || strncmp(text, "expected SIB1 ", 14) == 0)) {
    feed->radio.refused = 1;
    return;
  }
  if (message) message->answered = 1;
  note(feed, 0, text);
}

static void on_greeting(struct sibauth_feed *feed, const char *line) {
  if (strcmp(line, "SIBAUTH-FEED 1") != 0) {
    leave(feed, "it does not speak version 1 of the feed");
    return;
  }
  feed->greeted = 1;
  for (size_t channel = 0; channel <= SIBAUTH_MAX_SI; channel++) {
    struct sibauth_channel *own = &feed->channels[channel];
    for (size_t i = 0; i < own->count; i++) queue_message(feed, channel, &own->messages[i]);
  }
}

static void on_line(struct sibauth_feed *feed, const char *line) {
  if (!feed->greeted) on_greeting(feed, line);
  else if (strncmp(line, "SIGNED ", 7) == 0) on_signed(feed, line + 7);
  else if (strncmp(line, "STOPPED ", 8) == 0) on_stopped(feed, line + 8);
  else if (strncmp(line, "DRIFT ", 6) == 0) on_drift(feed, line + 6);
  else if (strncmp(line, "ERROR ", 6) == 0) on_error(feed, line + 6);
}

static int would_block(void) {
  return errno == EAGAIN || errno == EWOULDBLOCK || errno == EINTR;
}

static void receive(struct sibauth_feed *feed) {
  for (int reads = 0; reads < READS_PER_POLL && feed->fd >= 0; reads++) {
    ssize_t length = recv(feed->fd, feed->in + feed->in_length, sizeof feed->in - feed->in_length, 0);
    if (length <= 0) {
      if (length == 0 || !would_block()) leave(feed, "it closed the connection");
      return;
    }
    char *line = feed->in, *end = feed->in + feed->in_length + length;
    for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))) != NULL; line = newline + 1) {
      *newline = '\0';
      on_line(feed, line);
      if (feed->fd < 0) return;
    }
    feed->in_length = (size_t)(end - line);
    memmove(feed->in, line, feed->in_length);
    if (feed->in_length == sizeof feed->in) leave(feed, "it sent a line that is too long");
  }
}

static void transmit(struct sibauth_feed *feed) {
  if (feed->out_length == 0) return;
  ssize_t length = send(feed->fd, feed->out, feed->out_length, MSG_NOSIGNAL);
  if (length < 0) {
    if (!would_block()) leave(feed, "it closed the connection");
    return;
  }
  feed->out_length -= (size_t)length;
  memmove(feed->out, feed->out + length, feed->out_length);
}

static void dial(struct sibauth_feed *feed) {
  struct sockaddr_un address;
  memset(&address, 0, sizeof address);
  address.sun_family = AF_UNIX;
  memcpy(address.sun_path, feed->paths[feed->station], strlen(feed->paths[feed->station]));
  feed->tried_ms[feed->station] = feed->now_ms;
  feed->deadline_ms = feed->now_ms + FIRST_ANSWER_MS;
  feed->fd = socket(AF_UNIX, SOCK_STREAM, 0);
  if (feed->fd < 0 || fcntl(feed->fd, F_SETFL, O_NONBLOCK) < 0 || fcntl(feed->fd, F_SETFD, FD_CLOEXEC) < 0 ||
      (connect(feed->fd, (struct sockaddr *)&address, sizeof address) < 0 && errno != EINPROGRESS)) {
    const char *why = errno == EACCES ? "permission denied" : "no station answers there";
    /* Why a live station stopped says more than that another is down. */
    leave(feed, feed->fault[0] && feed->troubled_tag != 0 ? NULL : why);
  }
}

/* Drops each message whose replacement has started. */
static void retire(struct sibauth_feed *feed) {
  for (size_t channel = 0; channel <= SIBAUTH_MAX_SI; channel++) {
    struct sibauth_channel *own = &feed->channels[channel];
    if (own->count < 2 || own->messages[1].plain.start_ms > feed->now_ms) continue;
    if (channel != SIBAUTH_SIB1) queue_end(feed, &own->messages[0]);
    own->messages[0] = own->messages[1];
    own->count = 1;
  }
}

/* Whether the two periods after the running one are in hand, as far as there is a SIB1 to send in them. */
static int is_stocked(const struct sibauth_feed *feed) {
  for (int ahead = 1; ahead <= 2; ahead++) {
    int64_t air_ms = feed->now_ms + ahead * SIBAUTH_SIB1_PERIOD_MS;
    if (on_air(&feed->channels[SIBAUTH_SIB1], air_ms) && !held(feed, SIBAUTH_SIB1, air_ms)) return 0;
  }
  return 1;
}

/* The gNB asked at some time between two polls, so only the drift that holds for that whole span is counted. */
static void measure_drift(struct sibauth_radio_clock *radio, int64_t last_poll_ms, int64_t now_ms) {
  if (!radio->known) return;
  if (radio->window_ms > 0) {
    radio->offset_ms = radio->latest_ms - now_ms;
  } else if (!radio->used) {
    /* A radio sends SIB1 in every period, so it has not come further than this. */
    int64_t most_ms = radio->latest_ms + SIBAUTH_SIB1_PERIOD_MS - now_ms;
    if (most_ms < radio->offset_ms) radio->offset_ms = most_ms;
  } else {
    /* A gNB that asks for several periods at once may be fetching ahead, with the first of them on the air. */
    int fetches_ahead = radio->latest_ms - radio->earliest_ms >= SIBAUTH_SIB1_PERIOD_MS;
    int64_t least_ms = (fetches_ahead ? radio->earliest_ms : radio->latest_ms) - now_ms;
    int64_t most_ms = radio->latest_ms - last_poll_ms;
    radio->offset_ms = least_ms > 0 ? least_ms : most_ms < 0 ? most_ms : 0;
  }
}

static void report_clock(struct sibauth_feed *feed) {
  struct sibauth_radio_clock *radio = &feed->radio;
  char line[32];
  if (!radio->used || !feed->greeted || radio->refused) return;
  if (radio->reported && feed->now_ms - radio->reported_ms < CLOCK_EVERY_MS) return;
  radio->reported = 1;
  radio->reported_ms = feed->now_ms;
  snprintf(line, sizeof line, "CLOCK %" PRId64, feed->now_ms + radio->offset_ms);
  queue(feed, line, NULL, 0);
}

void sibauth_feed_poll(struct sibauth_feed *feed, int64_t now_ms) {
  if (now_ms < feed->now_ms) {
    /* The clock was set back. The waits must not grow by as much. */
    feed->deadline_ms -= feed->now_ms - now_ms;
    for (size_t i = 0; i < feed->stations; i++) feed->tried_ms[i] -= feed->now_ms - now_ms;
    feed->radio.reported_ms -= feed->now_ms - now_ms;
    feed->radio.warned_ms -= feed->now_ms - now_ms;
  }
  measure_drift(&feed->radio, feed->now_ms, now_ms);
  feed->now_ms = now_ms;
  if (now_ms - feed->radio.warned_ms >= WARNING_MS) feed->radio.warning[0] = '\0';
  retire(feed);
  receive(feed);
  report_clock(feed);
  feed->radio.used = 0;
  transmit(feed);
  if (feed->greeted && is_stocked(feed)) be_patient(feed);
  if (feed->fd >= 0 && now_ms >= feed->deadline_ms) {
    if (!feed->fault[0]) note(feed, 0, "it does not sign in time");
    if (feed->stations > 1) leave(feed, NULL);
  }
  for (size_t i = 0; i < feed->stations && feed->fd < 0; i++) {
    if (now_ms - feed->tried_ms[feed->station] < RETRY_MS) break;
    dial(feed);
  }
  write_trouble(feed);
}

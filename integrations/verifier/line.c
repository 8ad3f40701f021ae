#include "line.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>

static const char SPACE[] = " \t\r";

char *line_next(FILE *file) {
  static char text[LINE_MAX_CHARACTERS + 1];
  for (int c = 0; c != EOF;) {
    size_t length = 0;
    int is_damaged = 0;
    while ((c = getc(file)) != EOF && c != '\n') {
      if (c == 0 || length == LINE_MAX_CHARACTERS) is_damaged = 1;
      else text[length++] = (char)c;
    }
    if (is_damaged) return strcpy(text, "?");
    while (length > 0 && strchr(SPACE, text[length - 1])) length--;
    text[length] = 0;
    char *start = text + strspn(text, SPACE);
    if (*start != 0 && *start != '#') return start;
  }
  return NULL;
}

/* Moves past the next character if it is one of `any`. */
static int accept(const char **text, const char *any) {
  if (**text == 0 || !strchr(any, **text)) return 0;
  ++*text;
  return 1;
}

/* Reads exactly `digits` digits, or with 0 all that there are. Gives -1 if they are missing or exceed `max`. */
static int64_t number(const char **text, int digits, int64_t max) {
  int64_t value = 0;
  int count = 0;
  for (; isdigit((unsigned char)**text) && (digits == 0 || count < digits); count++) {
    value = 10 * value + (*(*text)++ - '0');
    if (value > max) return -1;
  }
  return count == 0 || count < digits ? -1 : value;
}

static int64_t number_after(const char **text, const char *separators, int64_t max) {
  return accept(text, separators) ? number(text, 2, max) : -1;
}

/* Reads YYYY-MM-DD as days since 1970. */
static int parse_date(const char **text, int64_t *days) {
  int64_t year = number(text, 4, 9999), month = number_after(text, "-", 12), day = number_after(text, "-", 31);
  if (year < 1 || month < 1 || day < 1) return -1;
  int is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  const int lengths[12] = {31, 28 + is_leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (day > lengths[month - 1]) return -1;
  int64_t past = year - 1, days_before_1970 = 719162;
  *days = 365 * past + past / 4 - past / 100 + past / 400 - days_before_1970 + day - 1;
  for (int i = 0; i < month - 1; i++) *days += lengths[i];
  return 0;
}

/* RFC 3339. Digits beyond the millisecond are dropped. */
static int parse_time(const char *text, int64_t *time_ms) {
  int64_t days, ms = 0;
  if (parse_date(&text, &days) != 0) return -1;
  int64_t hour = number_after(&text, "Tt", 23), minute = number_after(&text, ":", 59);
  int64_t second = number_after(&text, ":", 59);
  if (hour < 0 || minute < 0 || second < 0) return -1;
  if (accept(&text, ".")) {
    if (!isdigit((unsigned char)*text)) return -1;
    for (int unit = 100; isdigit((unsigned char)*text); unit /= 10) ms += unit * (*text++ - '0');
  }
  if (!accept(&text, "Zz")) {
    int sign = *text == '-' ? -1 : 1;
    int64_t zone_hours = number_after(&text, "+-", 23), zone_minutes = number_after(&text, ":", 59);
    if (zone_hours < 0 || zone_minutes < 0) return -1;
    minute -= sign * (60 * zone_hours + zone_minutes);
  }
  *time_ms = (((days * 24 + hour) * 60 + minute) * 60 + second) * 1000 + ms;
  return *text == 0 ? 0 : -1;
}

/* Cuts the first word off `rest`. */
static const char *next_word(char **rest) {
  char *word = *rest, *end = word + strcspn(word, SPACE);
  *rest = end + strspn(end, SPACE);
  *end = 0;
  return word;
}

static int starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static int parse_setting(const char *word, int64_t max, int64_t *value) {
  if (*value >= 0) return -1; /* it is given twice */
  word = strchr(word, '=') + 1;
  *value = number(&word, 0, max);
  return *value >= 0 && *word == 0 ? 0 : -1;
}

int line_parse_hex(const char *text, uint8_t *bytes, size_t capacity, size_t *length) {
  const char *end;
  return sodium_hex2bin(bytes, capacity, text, strlen(text), SPACE, length, &end) == 0 && *end == 0 ? 0 : -1;
}

int line_parse(struct line *line, char *text) {
  line->has_time = strspn(text, "0123456789") == 4 && text[4] == '-';
  if (line->has_time && parse_time(next_word(&text), &line->time_ms) != 0) return -1;

  int64_t pci = -1, arfcn = -1;
  while (starts_with(text, "pci=") || starts_with(text, "arfcn=")) {
    const char *word = next_word(&text);
    if ((*word == 'p' ? parse_setting(word, 1007, &pci) : parse_setting(word, 3279165, &arfcn)) != 0) return -1;
  }
  if ((pci < 0) != (arfcn < 0)) return -1;
  line->has_radio = pci >= 0;
  line->radio = (struct sibauth_radio){(uint16_t)pci, (uint32_t)arfcn};
  return line_parse_hex(text, line->bytes, sizeof line->bytes, &line->length);
}

int line_parse_duration(const char *text, uint32_t *ms) {
  static const struct {
    const char *name;
    int64_t ms;
  } UNITS[] = {{"ms", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}};
  int64_t count = number(&text, 0, UINT32_MAX);
  for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++) {
    if (count < 0 || strcmp(text, UNITS[i].name) != 0 || count * UNITS[i].ms > UINT32_MAX) continue;
    *ms = (uint32_t)(count * UNITS[i].ms);
    return 0;
  }
  return -1;
}

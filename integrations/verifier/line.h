/* The text that verify.c reads. It is no part of the library. */
#ifndef SIBAUTH_LINE_H
#define SIBAUTH_LINE_H

#include "sibauth_verify.h"

#include <stdio.h>

#define LINE_MAX_CHARACTERS 65536

/* [TIME] [pci=N arfcn=N] HEX */
struct line {
  int has_time, has_radio;
  int64_t time_ms;
  struct sibauth_radio radio;
  size_t length;
  uint8_t bytes[LINE_MAX_CHARACTERS / 2];
};

/*
 * The next line that is neither blank nor a comment, trimmed; or NULL at the end. It lasts until the next call. One
 * that is too long or holds a zero byte comes back as "?", so that no part of it is taken for the whole.
 */
char *line_next(FILE *file);

/* These return 0, or -1 if the text is not of that form. */
int line_parse(struct line *line, char *text);
int line_parse_hex(const char *text, uint8_t *bytes, size_t capacity, size_t *length);
int line_parse_duration(const char *text, uint32_t *ms);

#endif

/* Preloaded into a real process on Linux, this skews its clock and slows or fills its disk. faults.ts drives it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

struct settings {
  int32_t skew_seconds, fsync_ms, disk_is_full;
};

static const struct settings none;
static const volatile struct settings *now = &none;
static int (*real_clock)(clockid_t, struct timespec *);

__attribute__((constructor)) static void map_settings(void) {
  int file = open(getenv("FAULTS"), O_RDONLY | O_CLOEXEC);
  if (file < 0) abort();
  now = mmap(NULL, sizeof none, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  *(void **)&real_clock = dlsym(RTLD_NEXT, "clock_gettime");
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  int result = real_clock ? real_clock(clock, time) : (int)syscall(SYS_clock_gettime, clock, time);
  if (clock == CLOCK_REALTIME) time->tv_sec += now->skew_seconds;
  return result;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  struct timespec exact;
  (void)zone;
  clock_gettime(CLOCK_REALTIME, &exact);
  *time = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

/* Like one disk, it serves a process's flushes one after another. */
int fsync(int file) {
  static volatile char busy;
  if (now->fsync_ms > 0) {
    while (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE)) usleep(200);
    usleep(1000 * (useconds_t)now->fsync_ms);
    __atomic_clear(&busy, __ATOMIC_RELEASE);
  }
  return (int)syscall(SYS_fsync, file);
}

int fdatasync(int file) {
  return fsync(file);
}

/* SQLite writes with this call. */
ssize_t pwrite64(int file, const void *bytes, size_t length, off64_t offset) {
  if (now->disk_is_full) return errno = ENOSPC, -1;
  return syscall(SYS_pwrite64, file, bytes, length, offset);
}

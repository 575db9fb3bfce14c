#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

enum { BUFFER_BYTES = 1 << 20, TEXTS_REMEMBERED = 1 << 14 };

typedef struct {
  uint16_t kind, size;
  uint32_t correlation;
  uint64_t subject;
} header;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_ours;
static int file;
// Not stdio's, whose buffer a forked child would write once more as it exits.
static char buffer[BUFFER_BYTES];
static size_t used;
// A text that has lost its place here is only written again.
static _Atomic uint64_t written_texts[TEXTS_REMEMBERED];

static void disown(void) {
  is_ours = false;
}

bool ks_journal_open(const char *folder) {
  char path[PATH_MAX];
  // A process keeps its id when it starts another program.
  (void)snprintf(path, sizeof path, "%s/%d-XXXXXX", folder, getpid());
  file = mkostemp(path, O_CLOEXEC);
  is_ours = file >= 0 && pthread_atfork(NULL, NULL, disown) == 0;
  return is_ours;
}

bool ks_journal_is_ours(void) {
  return is_ours;
}

static void write_buffer(void) {
  for (size_t sent = 0; is_ours && sent < used;) {
    const ssize_t count = write(file, buffer + sent, used - sent);
    if (count > 0) sent += (size_t)count;
    if (count <= 0 && errno != EINTR) disown();
  }
  used = 0;
}

void ks_journal_add(ks_entry_kind kind, uint32_t correlation, uint64_t subject, const void *payload,
                    size_t size) {
  if (!is_ours) return;
  const header opening = {(uint16_t)kind, (uint16_t)size, correlation, subject};
  pthread_mutex_lock(&lock);
  if (used + sizeof opening + size > sizeof buffer) write_buffer();
  memcpy(buffer + used, &opening, sizeof opening);
  if (size) memcpy(buffer + used + sizeof opening, payload, size);
  used += sizeof opening + size;
  pthread_mutex_unlock(&lock);
}

uint64_t ks_journal_text(const char *text) {
  if (!text) return 0;
  const size_t size = strnlen(text, UINT16_MAX);
  const uint64_t hash = XXH3_64bits(text, size);
  _Atomic uint64_t *place = &written_texts[hash % TEXTS_REMEMBERED];
  if (*place != hash) {
    ks_journal_add(KS_TEXT, 0, hash, text, size);
    *place = hash;
  }
  return hash;
}

void ks_journal_flush(void) {
  if (!is_ours) return;
  pthread_mutex_lock(&lock);
  write_buffer();
  pthread_mutex_unlock(&lock);
}

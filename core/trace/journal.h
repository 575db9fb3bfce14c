// The file that a traced process writes: entries in the machine's byte order, each a header and a
// payload. It lasts for one run, and lua/kscript/external/trace/journal.lua is its only reader.
#ifndef KS_JOURNAL_H
#define KS_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What `subject` and the payload are follows each kind.
typedef enum {
  KS_TEXT = 1, // its hash; the text
  KS_DEVICE,   // its name; ks_device_entry
  KS_LAUNCH,   // the kernel's name. A KS_WORK with this correlation is owed
  KS_CANCEL,   // none is owed after all: the launch failed, or went into a graph
  KS_NODE,     // the kernel's name; a graph node's id
  KS_CLONE,    // a graph node's id; that of its copy
  KS_WORK,     // its name; ks_work_entry
  KS_MEMORY,   // an address; ks_memory_entry
  KS_MARK,     // a ks_mark. It applies to the calls after this correlation
  KS_DROPPED,  // how many records CUPTI had no room for
  KS_PROBLEM,  // why this process is not traced, or no longer
  KS_END,      // all that was recorded has been written
} ks_entry_kind;

typedef enum { KS_START = 1, KS_STOP, KS_TUNING, KS_TUNED } ks_mark;

typedef struct {
  unsigned char uuid[16];
  uint32_t id;
} ks_device_entry;

typedef struct {
  uint64_t start_ns, end_ns, node;
  uint32_t device, stream;
  uint64_t bytes;                           // of a copy
  uint32_t grid[3], block[3], regs, shared; // of a kernel
} ks_work_entry;

typedef struct {
  uint64_t time_ns, bytes; // no bytes for a release
  uint64_t device;
} ks_memory_entry;

// These can be called from any thread. They do nothing in a process that was forked from the one
// that opened the journal, or after a write has failed.
bool ks_journal_open(const char *folder);
bool ks_journal_is_ours(void);
void ks_journal_add(ks_entry_kind kind, uint32_t correlation, uint64_t subject, const void *payload,
                    size_t size);
// Returns what stands for the text in an entry.
uint64_t ks_journal_text(const char *text);
void ks_journal_flush(void);

#endif

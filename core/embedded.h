// Files built into the program. scripts/embed.sh writes the table.
#ifndef KS_EMBEDDED_H
#define KS_EMBEDDED_H

typedef struct {
  const char *name, *start, *end;
} ks_embedded_file;

// Ends with a NULL name.
extern const ks_embedded_file ks_embedded_files[];

#endif

// Opens NVIDIA's libraries at run time, so that the program starts without them.
#ifndef KS_LIBRARY_H
#define KS_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  const char *name;
  void *pointer; // the function pointer to set
} ks_symbol;

// Names are expanded first, since headers map some to a versioned symbol such as cuMemAlloc_v2.
#define KS_QUOTE(name) #name
#define KS_SYMBOL(table, name) {KS_QUOTE(name), &(table).name},
#define KS_POINTER(name) __typeof__ (&(name))(name);
#define KS_COUNT(array) (sizeof(array) / sizeof *(array))

// Returns the library's handle, or NULL if it or any of the symbols is missing.
void *ks_library_open(const char *path, const ks_symbol *symbols, size_t count);
bool ks_library_find(void *library, ks_symbol symbol);

#endif

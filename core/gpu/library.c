#include "library.h"

#include <dlfcn.h>
#include <string.h>

#include "error.h"

bool ks_library_find(void *library, ks_symbol symbol) {
  void *address = dlsym(library, symbol.name);
  memcpy(symbol.pointer, &address, sizeof address);
  return address != NULL;
}

void *ks_library_open(const char *path, const ks_symbol *symbols, size_t count) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (!library) {
    ks_fail("%s", dlerror());
    return NULL;
  }
  for (size_t i = 0; i < count; i++) {
    if (ks_library_find(library, symbols[i])) continue;
    ks_fail("%s is too old: it has no %s", path, symbols[i].name);
    return NULL;
  }
  return library;
}

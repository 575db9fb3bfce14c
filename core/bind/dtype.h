// The names of the dtypes, and conversion between a Lua value and the bits of one element.
#ifndef KS_BIND_DTYPE_H
#define KS_BIND_DTYPE_H

#include "bind.h"

// In the order of ks_dtype, and ended by NULL, as luaL_checkoption needs.
extern const char *const ks_dtype_names[];

// Raises an error if the value at `index` does not fit in the dtype.
ks_u64 ks_check_element(lua_State *L, int index, ks_dtype dtype);
void ks_push_element(lua_State *L, ks_dtype dtype, ks_u64 bits);

#endif

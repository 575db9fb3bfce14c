// What the Lua bindings share. Each ks_bind_* adds its functions to the table on top of the stack;
// lua/types/core.lua describes them.
#ifndef KS_BIND_H
#define KS_BIND_H

#include <lauxlib.h>
#include <lua.h>

#include "../gpu/buffer.h"
#include "../gpu/review.h"

// Opens Lua's own libraries, and makes ours available to `require`.
void ks_open_libraries(lua_State *L);
// For the REPL's restart.
void ks_keep_command_line(char **argv);

void ks_bind_system(lua_State *L);
void ks_bind_interrupt(lua_State *L);
void ks_bind_watch(lua_State *L);
void ks_bind_line(lua_State *L);
void ks_bind_embedded(lua_State *L);
void ks_bind_device(lua_State *L);
void ks_bind_buffer(lua_State *L);
void ks_bind_elements(lua_State *L);
void ks_bind_tensor_map(lua_State *L);
void ks_bind_texture(lua_State *L);
void ks_bind_compile(lua_State *L);
void ks_bind_program(lua_State *L);
void ks_bind_host(lua_State *L);
void ks_bind_stream(lua_State *L);
void ks_bind_review(lua_State *L);
void ks_bind_timer(lua_State *L);
void ks_bind_model(lua_State *L);
void ks_bind_gzip(lua_State *L);
void ks_bind_sqlite(lua_State *L);
int ks_open_json(lua_State *L);
// Makes `require` find the embedded modules first.
void ks_search_embedded(lua_State *L);

// Raises a Lua error with no position: the caller is library code that users never see.
_Noreturn void ks_raise(lua_State *L, const char *format, ...);
// Raises the engine's error unless `succeeded`.
void ks_check(lua_State *L, bool succeeded);
void ks_need_device(lua_State *L);

// Registers a handle type. `close`, if any, must be safe to call twice.
void ks_define_type(lua_State *L, const char *name, const luaL_Reg *methods, lua_CFunction close);
// Pushes zeroed userdata, which every type reads as closed. `name` may be NULL for plain memory.
void *ks_new(lua_State *L, const char *name, size_t size);

lua_Integer ks_integer_field(lua_State *L, int table, const char *key, lua_Integer absent);
double ks_number_field(lua_State *L, int table, const char *key, double absent);
bool ks_boolean_field(lua_State *L, int table, const char *key);
int ks_option_field(lua_State *L, int table, const char *key, const char *const options[]);
// Reads a list of whole numbers from 0 to `highest`, and returns how many there were.
int ks_read_sizes(lua_State *L, int list, const char *what, ks_i64 *sizes, int most,
                  ks_i64 highest);
void ks_set_integer(lua_State *L, const char *key, lua_Integer value);
void ks_set_number(lua_State *L, const char *key, double value);
void ks_set_boolean(lua_State *L, const char *key, bool value);
void ks_set_string(lua_State *L, const char *key, const char *value);

// These refuse a handle that has been closed.
const ks_buffer *ks_check_buffer(lua_State *L, int index);
CUstream ks_optional_stream(lua_State *L, int index);
ks_review *ks_optional_review(lua_State *L, int index);
ks_host_function ks_test_host_function(lua_State *L, int index); // NULL for any other value

ks_tolerance ks_read_tolerance(lua_State *L, int table);
// Reads and prepares the launch in a table. Pushes one value, which must outlive `launch`.
void ks_read_launch(lua_State *L, int table, ks_launch *launch);

#endif

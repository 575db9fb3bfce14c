// The buffer handle: making, viewing, indexing and closing.
#include "../gpu/isolation.h"
#include "bind.h"
#include "dtype.h"

static const char *const MEMORY = "kscript.memory";
static const char *const BUFFER = "kscript.buffer";
// Far beyond any GPU, and far from overflow.
static const double MAX_BYTES = 0x1p53;

// Its user value is the memory, which all views of it share.
typedef struct {
  ks_buffer buffer;
  ks_memory *memory;
} handle;

static handle *check_handle(lua_State *L, int index) {
  handle *h = luaL_checkudata(L, index, BUFFER);
  if (!h->memory || !h->memory->address) ks_raise(L, "the buffer is closed");
  return h;
}

const ks_buffer *ks_check_buffer(lua_State *L, int index) {
  return &check_handle(L, index)->buffer;
}

// Reads a dtype, a shape and optional strides from `first` on. Returns the bytes they span.
static size_t read_layout(lua_State *L, int first, ks_view *view) {
  view->dtype = (ks_dtype)luaL_checkoption(L, first, NULL, ks_dtype_names);
  view->rank = ks_read_sizes(L, first + 1, "shape", view->shape, KS_MAX_RANK, (ks_i64)MAX_BYTES);
  const bool strided = !lua_isnoneornil(L, first + 2);
  if (strided && ks_read_sizes(L, first + 2, "strides", view->strides, KS_MAX_RANK,
                               (ks_i64)MAX_BYTES) != view->rank)
    ks_raise(L, "there must be one stride for each dimension");
  double count = 1, span = 1;
  for (int d = view->rank - 1; d >= 0; d--) {
    if (!strided) view->strides[d] = (ks_i64)count;
    count *= (double)view->shape[d];
    span += (double)(view->shape[d] - 1) * (double)view->strides[d];
    if (fmax(count, span) * 8 > MAX_BYTES) ks_raise(L, "the buffer is too large to address");
  }
  view->count = (ks_i64)count;
  return count == 0 ? 0 : (size_t)span * (size_t)ks_size_of(view->dtype);
}

static int push_buffer(lua_State *L, ks_placement placement) {
  lua_settop(L, 3);
  const bool on_host = placement == KS_ON_HOST;
  if (!on_host) ks_need_device(L);
  handle *h = ks_new(L, BUFFER, sizeof *h);
  const size_t bytes = read_layout(L, 1, &h->buffer.view);
  ks_memory *memory = ks_new(L, MEMORY, sizeof *memory);
  lua_setiuservalue(L, -2, 1);
  // The collector cannot see how large a dropped buffer is, so give it a turn before failing.
  if (!ks_memory_allocate(bytes, placement, memory)) {
    lua_gc(L, LUA_GCCOLLECT);
    ks_check(L, ks_memory_allocate(bytes, placement, memory));
  }
  h->memory = memory;
  h->buffer.on_host = on_host;
  h->buffer.view.address = memory->address;
  return 1;
}

static int new_buffer(lua_State *L) {
  return push_buffer(L, lua_toboolean(L, 4) ? KS_ON_HOST : KS_ON_GPU);
}

static int new_isolated_buffer(lua_State *L) {
  return push_buffer(L, KS_ISOLATED);
}

static int isolation_page(lua_State *L) {
  ks_need_device(L);
  const size_t bytes = ks_isolation_page_bytes();
  if (bytes == 0) return 0;
  lua_pushinteger(L, (lua_Integer)bytes);
  return 1;
}

static int view(lua_State *L) {
  const handle *parent = check_handle(L, 1);
  const lua_Integer offset = luaL_optinteger(L, 5, 0);
  lua_settop(L, 5);
  handle *h = ks_new(L, BUFFER, sizeof *h);
  const size_t bytes = read_layout(L, 2, &h->buffer.view);
  const size_t room = parent->memory->address + parent->memory->bytes - parent->buffer.view.address;
  if (offset < 0 || (size_t)offset > room || bytes > room - (size_t)offset)
    ks_raise(L, "the view needs %I bytes from byte %I, but the buffer has %I", (lua_Integer)bytes,
             offset, (lua_Integer)room);
  h->buffer.view.address = parent->buffer.view.address + (ks_u64)offset;
  if (h->buffer.view.address % (ks_u64)ks_size_of(h->buffer.view.dtype))
    ks_raise(L, "the view is not aligned to its dtype");
  h->buffer.on_host = parent->buffer.on_host;
  h->memory = parent->memory;
  lua_getiuservalue(L, 1, 1);
  lua_setiuservalue(L, -2, 1);
  return 1;
}

static ks_i64 read_place(lua_State *L, const ks_view *view, int given) {
  if (given != view->rank) ks_raise(L, "the buffer needs %d indices, not %d", view->rank, given);
  ks_i64 offset = 0;
  for (int d = 0; d < view->rank; d++) {
    const lua_Integer index = luaL_checkinteger(L, d + 2);
    if (index < 0 || index >= view->shape[d])
      ks_raise(L, "index %I is outside 0 to %I", index, (lua_Integer)view->shape[d] - 1);
    offset += index * view->strides[d];
  }
  return offset;
}

static int get(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  ks_u64 bits = 0;
  ks_check(L, ks_buffer_get(buffer, read_place(L, &buffer->view, lua_gettop(L) - 1), &bits));
  ks_push_element(L, buffer->view.dtype, bits);
  return 1;
}

static int set(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  const ks_i64 offset = read_place(L, &buffer->view, lua_gettop(L) - 2);
  ks_check(L, ks_buffer_set(buffer, offset, ks_check_element(L, -1, buffer->view.dtype)));
  return 0;
}

static void set_sizes(lua_State *L, const char *key, const ks_i64 *sizes, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushinteger(L, sizes[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, key);
}

static int layout(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  lua_newtable(L);
  ks_set_string(L, "dtype", ks_dtype_names[buffer->view.dtype]);
  ks_set_integer(L, "count", buffer->view.count);
  ks_set_boolean(L, "on_host", buffer->on_host);
  set_sizes(L, "shape", buffer->view.shape, buffer->view.rank);
  set_sizes(L, "strides", buffer->view.strides, buffer->view.rank);
  return 1;
}

static int address(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  if (buffer->on_host) ks_raise(L, "a kernel cannot use a host array: upload it to a buffer");
  lua_pushinteger(L, (lua_Integer)buffer->view.address);
  return 1;
}

static int close_buffer(lua_State *L) {
  const handle *h = luaL_checkudata(L, 1, BUFFER);
  if (h->memory) ks_memory_free(h->memory);
  return 0;
}

static int close_memory(lua_State *L) {
  ks_memory_free(luaL_checkudata(L, 1, MEMORY));
  return 0;
}

void ks_bind_buffer(lua_State *L) {
  static const luaL_Reg none[] = {{NULL, NULL}};
  static const luaL_Reg methods[] = {
      {"view", view},          {"get", get}, {"set", set}, {"layout", layout}, {"address", address},
      {"close", close_buffer}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"buffer", new_buffer},
                                       {"isolated_buffer", new_isolated_buffer},
                                       {"isolation_page", isolation_page},
                                       {NULL, NULL}};
  ks_define_type(L, MEMORY, none, close_memory);
  ks_define_type(L, BUFFER, methods, NULL);
  luaL_setfuncs(L, functions, 0);
}

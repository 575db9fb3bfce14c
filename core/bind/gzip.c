// Reading gzip, through zlib.
#define ZLIB_CONST
#include <zlib.h>

#include "bind.h"

enum { CHUNK = 1 << 20, GZIP_ONLY = 16 + MAX_WBITS, BEST_RATIO = 1032 };
static const char *const INFLATER = "kscript.inflater";

static int end_inflater(lua_State *L) {
  inflateEnd(luaL_checkudata(L, 1, INFLATER));
  return 0;
}

// Without `keep`, each chunk overwrites the last.
static void unpack(lua_State *L, z_stream *stream, luaL_Buffer *text, bool keep) {
  size_t size = 0;
  stream->next_in = (const Bytef *)lua_tolstring(L, 1, &size);
  stream->avail_in = (uInt)size;
  const lua_Integer limit = lua_tointeger(L, 2);
  lua_Integer total = 0;
  for (int status = Z_STREAM_END; status != Z_STREAM_END || stream->avail_in > 0;) {
    if (status == Z_STREAM_END) inflateReset(stream); // files can be joined with cat
    stream->next_out = (Bytef *)luaL_prepbuffsize(text, CHUNK);
    stream->avail_out = CHUNK;
    status = inflate(stream, Z_NO_FLUSH);
    total += CHUNK - stream->avail_out;
    if (keep) luaL_addsize(text, CHUNK - stream->avail_out);
    if (status == Z_MEM_ERROR) ks_raise(L, "out of memory");
    if (status != Z_OK && status != Z_STREAM_END)
      ks_raise(L, "%s", stream->msg ? stream->msg : "it ends too soon");
    if (total > limit) ks_raise(L, "it unpacks to more than %I MiB", limit >> 20);
  }
}

// Takes the bytes, and the most that they may unpack to. What could pass that is measured first, so
// that refusing it takes no memory.
static int gunzip(lua_State *L) {
  size_t size = 0;
  luaL_checklstring(L, 1, &size);
  const lua_Integer limit = luaL_checkinteger(L, 2);
  z_stream *stream = ks_new(L, INFLATER, sizeof *stream);
  lua_toclose(L, -1);
  if (size > UINT_MAX || inflateInit2(stream, GZIP_ONLY) != Z_OK) ks_raise(L, "out of memory");
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  if ((lua_Integer)size > limit / BEST_RATIO) unpack(L, stream, &text, false);
  unpack(L, stream, &text, true);
  luaL_pushresult(&text);
  return 1;
}

void ks_bind_gzip(lua_State *L) {
  static const luaL_Reg none[] = {{NULL, NULL}};
  ks_define_type(L, INFLATER, none, end_inflater);
  lua_pushcfunction(L, gunzip);
  lua_setfield(L, -2, "gunzip");
}

// SQLite databases. Values are bound to a statement, never written into its text.
#include <sqlite3.h>

#include "bind.h"

static const char *const DATABASE = "kscript.database";
static const char *const STATEMENT = "kscript.statement";

typedef struct {
  sqlite3 *handle;
} database;

// Owns a statement while it runs, so that a Lua error cannot leak it.
typedef struct {
  sqlite3_stmt *handle;
} statement;

static int close_database(lua_State *L) {
  database *db = luaL_checkudata(L, 1, DATABASE);
  sqlite3_close_v2(db->handle);
  db->handle = NULL;
  return 0;
}

static int finalize(lua_State *L) {
  statement *held = luaL_checkudata(L, 1, STATEMENT);
  sqlite3_finalize(held->handle);
  held->handle = NULL;
  return 0;
}

static void check(lua_State *L, sqlite3 *db, int status) {
  if (status != SQLITE_OK) ks_raise(L, "%s", sqlite3_errmsg(db));
}

// Takes a URI. The file may be anyone's, so its schema is not trusted.
static int open_database(lua_State *L) {
  const char *uri = luaL_checkstring(L, 1);
  database *db = ks_new(L, DATABASE, sizeof *db);
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI;
  const int status = sqlite3_open_v2(uri, &db->handle, flags, NULL);
  check(L, db->handle, status);
  check(L, db->handle, sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL));
  check(L, db->handle, sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL));
  return 1;
}

static int bind_value(lua_State *L, sqlite3_stmt *query, int position, int index) {
  if (lua_isnil(L, index)) return sqlite3_bind_null(query, position);
  if (lua_isinteger(L, index)) return sqlite3_bind_int64(query, position, lua_tointeger(L, index));
  if (lua_type(L, index) == LUA_TNUMBER)
    return sqlite3_bind_double(query, position, lua_tonumber(L, index));
  size_t size = 0;
  const char *text = luaL_checklstring(L, index, &size);
  return sqlite3_bind_text64(query, position, text, size, SQLITE_STATIC, SQLITE_UTF8);
}

static void push_column(lua_State *L, sqlite3_stmt *query, int column) {
  switch (sqlite3_column_type(query, column)) {
  case SQLITE_NULL: lua_pushnil(L); break;
  case SQLITE_INTEGER: lua_pushinteger(L, sqlite3_column_int64(query, column)); break;
  case SQLITE_FLOAT: lua_pushnumber(L, sqlite3_column_double(query, column)); break;
  default: {
    const char *bytes = sqlite3_column_blob(query, column);
    lua_pushlstring(L, bytes, (size_t)sqlite3_column_bytes(query, column));
  }
  }
}

static void push_row(lua_State *L, sqlite3_stmt *query) {
  const int count = sqlite3_column_count(query);
  lua_createtable(L, 0, count);
  for (int column = 0; column < count; column++) {
    const char *name = sqlite3_column_name(query, column);
    if (!name) ks_raise(L, "out of memory");
    push_column(L, query, column);
    lua_setfield(L, -2, name);
  }
}

// Takes one statement and its values. Returns its rows, and how many rows it changed.
static int run(lua_State *L) {
  sqlite3 *db = ((database *)luaL_checkudata(L, 1, DATABASE))->handle;
  if (!db) ks_raise(L, "the store is closed");
  const char *sql = luaL_checkstring(L, 2);
  const int last = lua_gettop(L);
  statement *held = ks_new(L, STATEMENT, sizeof *held);
  lua_toclose(L, -1);
  check(L, db, sqlite3_prepare_v2(db, sql, -1, &held->handle, NULL));
  for (int index = 3; index <= last; index++)
    check(L, db, bind_value(L, held->handle, index - 2, index));
  lua_newtable(L);
  int status = SQLITE_OK;
  for (lua_Integer row = 1; (status = sqlite3_step(held->handle)) == SQLITE_ROW; row++) {
    push_row(L, held->handle);
    lua_rawseti(L, -2, row);
  }
  if (status != SQLITE_DONE) check(L, db, status);
  lua_pushinteger(L, sqlite3_changes(db));
  return 2;
}

void ks_bind_sqlite(lua_State *L) {
  static const luaL_Reg none[] = {{NULL, NULL}};
  static const luaL_Reg methods[] = {{"run", run}, {NULL, NULL}};
  ks_define_type(L, DATABASE, methods, close_database);
  ks_define_type(L, STATEMENT, none, finalize);
  lua_pushcfunction(L, open_database);
  lua_setfield(L, -2, "database");
}

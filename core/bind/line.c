// Line editing, through libedit.
#include <histedit.h>
#include <locale.h>
#include <unistd.h>

#include "bind.h"

static const char *const EDITOR = "kscript.editor";

typedef struct {
  EditLine *line;
  History *history;
  FILE *screen;
  // These are set while a line is read. The function that completes is then at index 3.
  lua_State *L;
  const char *prompt;
} editor;

static editor *editor_of(EditLine *line) {
  void *self = NULL;
  el_get(line, EL_CLIENTDATA, &self);
  return self;
}

static const char *prompt(EditLine *line) {
  return editor_of(line)->prompt;
}

// Given the text before the cursor, Lua returns what to insert and what to show; either may be nil.
static unsigned char complete(EditLine *line, int key) {
  (void)key;
  const editor *self = editor_of(line);
  lua_State *L = self->L;
  const LineInfo *typed = el_line(line);
  const int top = lua_gettop(L);
  unsigned char outcome = CC_ERROR;
  lua_pushvalue(L, 3);
  lua_pushlstring(L, typed->buffer, (size_t)(typed->cursor - typed->buffer));
  if (lua_pcall(L, 1, 2, 0) == LUA_OK) {
    if (lua_isstring(L, -2) && el_insertstr(line, lua_tostring(L, -2)) == 0) outcome = CC_REFRESH;
    if (lua_isstring(L, -1)) {
      (void)fprintf(self->screen, "\n%s\n", lua_tostring(L, -1));
      outcome = CC_REDISPLAY;
    }
  }
  lua_settop(L, top);
  return outcome;
}

// Takes how many lines of history to keep.
static int new_editor(lua_State *L) {
  const int kept = (int)luaL_checkinteger(L, 1);
  editor *self = ks_new(L, EDITOR, sizeof *self);
  // In the C locale, libedit drops every character that is not ASCII.
  const char *locale = setlocale(LC_CTYPE, "");
  if (!locale || strcmp(locale, "C") == 0) (void)setlocale(LC_CTYPE, "C.UTF-8");
  self->screen = isatty(STDOUT_FILENO) ? stdout : stderr;
  self->history = history_init();
  self->line = el_init("kscript", stdin, self->screen, stderr);
  if (!self->history || !self->line) ks_raise(L, "out of memory");
  HistEvent event;
  history(self->history, &event, H_SETSIZE, kept);
  history(self->history, &event, H_SETUNIQUE, 1);
  el_set(self->line, EL_CLIENTDATA, self);
  el_set(self->line, EL_EDITOR, "emacs");
  el_set(self->line, EL_SIGNAL, 1);
  el_set(self->line, EL_PROMPT, prompt);
  el_set(self->line, EL_HIST, history, self->history);
  el_set(self->line, EL_ADDFN, "complete", "Complete a name", complete);
  el_set(self->line, EL_BIND, "^I", "complete", NULL);
  el_set(self->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
  el_set(self->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
  el_set(self->line, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
  el_source(self->line, NULL);
  return 1;
}

static editor *check_editor(lua_State *L) {
  editor *self = luaL_checkudata(L, 1, EDITOR);
  if (!self->line) ks_raise(L, "the editor is closed");
  return self;
}

// Takes a prompt and a function that completes. Returns nil at the end of input, or on Ctrl-C.
static int read_line(lua_State *L) {
  editor *self = check_editor(L);
  self->prompt = luaL_checkstring(L, 2);
  lua_settop(L, 3);
  self->L = L;
  int length = 0;
  lua_pushstring(L, el_gets(self->line, &length));
  return 1;
}

static int remember(lua_State *L) {
  HistEvent event;
  history(check_editor(L)->history, &event, H_ENTER, luaL_checkstring(L, 2));
  return 0;
}

static int close_editor(lua_State *L) {
  editor *self = luaL_checkudata(L, 1, EDITOR);
  if (self->line) el_end(self->line);
  if (self->history) history_end(self->history);
  *self = (editor){0};
  return 0;
}

void ks_bind_line(lua_State *L) {
  static const luaL_Reg methods[] = {{"read", read_line}, {"remember", remember}, {NULL, NULL}};
  ks_define_type(L, EDITOR, methods, close_editor);
  lua_pushcfunction(L, new_editor);
  lua_setfield(L, -2, "editor");
}

// ks.model: a Gaussian process, and the points that it chooses among. Lua numbers them from 1.
#include <stdlib.h>

#include "../model/gp.h"
#include "bind.h"

enum { MAX_POINTS = 1 << 24, MAX_FEATURES = 1 << 24 };
static const char *const MODEL = "kscript.model";
static const double EXPECTED_NOISE = 0.01; // as a share of the signal's variance

typedef struct {
  int features, count, room;
  float *points;
  double *prior; // it follows theta
  double theta[];
} model;

static model *check_model(lua_State *L) {
  model *m = luaL_checkudata(L, 1, MODEL);
  if (!m->features) ks_raise(L, "the model is closed");
  return m;
}

static ks_gp gp_of(model *m) {
  return (ks_gp){m->features, m->points, m->theta, m->prior};
}

static int check_length(lua_State *L, int list, const char *what, int fewest, int most) {
  const lua_Integer count = lua_istable(L, list) ? luaL_len(L, list) : -1;
  if (count < fewest || count > most)
    ks_raise(L, "%s must be a list of %d to %d numbers", what, fewest, most);
  return (int)count;
}

static double finite_item(lua_State *L, int list, int index, const char *what) {
  const double value = lua_geti(L, list, index + 1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
  lua_pop(L, 1);
  if (!isfinite((float)value)) ks_raise(L, "%s must be finite numbers", what);
  return value;
}

// Leaves on the stack what owns the memory.
static int *read_points(lua_State *L, const model *m, int list, int count) {
  int *points = ks_new(L, NULL, (size_t)count * sizeof *points);
  for (int i = 0; i < count; i++) {
    const double number = finite_item(L, list, i, "points");
    if (number < 1 || number > m->count) ks_raise(L, "the model has no point %f", number);
    points[i] = (int)number - 1;
  }
  return points;
}

// Arguments 2 and 3, with the values standardized.
static ks_observed read_observed(lua_State *L, const model *m) {
  const int count = check_length(L, 2, "the measured points", 1, KS_GP_MAX_OBSERVED);
  check_length(L, 3, "their values", count, count);
  double *values = ks_new(L, NULL, (size_t)count * sizeof *values), mean = 0, variance = 0;
  for (int i = 0; i < count; i++) values[i] = finite_item(L, 3, i, "values");
  for (int i = 0; i < count; i++) mean += values[i] / count;
  for (int i = 0; i < count; i++) variance += (values[i] - mean) * (values[i] - mean) / count;
  for (int i = 0; i < count; i++) values[i] = (values[i] - mean) / (sqrt(variance) + 1e-12);
  return (ks_observed){count, read_points(L, m, 2, count), values, sqrt(variance)};
}

static int new_model(lua_State *L) {
  const int features = check_length(L, 1, "the weights", 1, MAX_FEATURES);
  const size_t count = (size_t)features + 1;
  model *m = ks_new(L, MODEL, sizeof *m + 2 * count * sizeof(double));
  m->prior = m->theta + count;
  for (int f = 0; f < features; f++) {
    m->theta[f] = m->prior[f] = log(finite_item(L, 1, f, "weights"));
    if (!isfinite(m->theta[f])) ks_raise(L, "weights must be above 0");
  }
  m->theta[features] = m->prior[features] = log(EXPECTED_NOISE);
  m->features = features;
  return 1;
}

static int close_model(lua_State *L) {
  model *m = luaL_checkudata(L, 1, MODEL);
  free(m->points);
  m->points = NULL;
  m->features = 0;
  return 0;
}

static int add(lua_State *L) {
  model *m = check_model(L);
  check_length(L, 2, "a point", m->features, m->features);
  if (m->count == m->room) {
    const size_t bytes = (size_t)(2 * m->room + 64) * (size_t)m->features * sizeof(float);
    float *larger = m->room < MAX_POINTS ? realloc(m->points, bytes) : NULL;
    if (!larger) ks_raise(L, "the model has no room for more points");
    m->points = larger;
    m->room = 2 * m->room + 64;
  }
  float *point = m->points + (size_t)m->count * (size_t)m->features;
  for (int f = 0; f < m->features; f++) point[f] = (float)finite_item(L, 2, f, "features");
  lua_pushinteger(L, ++m->count);
  return 1;
}

static int learn(lua_State *L) {
  model *m = check_model(L);
  const ks_gp gp = gp_of(m);
  const ks_observed observed = read_observed(L, m);
  if (!ks_gp_learn(&gp, &observed)) ks_raise(L, "out of memory");
  return 0;
}

static int choose(lua_State *L) {
  model *m = check_model(L);
  const ks_gp gp = gp_of(m);
  const int count = check_length(L, 4, "the candidates", 0, MAX_POINTS);
  const int wanted = (int)fmin(fmax((double)luaL_checkinteger(L, 5), 0), count);
  const ks_observed observed = read_observed(L, m);
  const int *candidates = read_points(L, m, 4, count);
  ks_choice *chosen = ks_new(L, NULL, (size_t)wanted * sizeof *chosen);
  if (wanted && !ks_gp_choose(&gp, &observed, candidates, count, chosen, wanted))
    ks_raise(L, "out of memory");
  lua_createtable(L, wanted, 0);
  for (int i = 0; i < wanted; i++) {
    lua_pushinteger(L, chosen[i].point + 1);
    lua_rawseti(L, -2, i + 1);
  }
  lua_pushnumber(L, wanted ? chosen[0].gain * observed.unit : 0);
  return 2;
}

void ks_bind_model(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"add", add}, {"learn", learn}, {"choose", choose}, {NULL, NULL}};
  ks_define_type(L, MODEL, methods, close_model);
  lua_pushcfunction(L, new_model);
  lua_setfield(L, -2, "model");
}

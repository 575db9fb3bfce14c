// Texture objects that read a buffer's own memory.
#include "bind.h"

static const char *const TEXTURE = "kscript.texture";

static CUarray_format format_of(lua_State *L, ks_dtype dtype) {
  switch (dtype) {
  case KS_F32: return CU_AD_FORMAT_FLOAT;
  case KS_F16: return CU_AD_FORMAT_HALF;
  case KS_I32: return CU_AD_FORMAT_SIGNED_INT32;
  case KS_I16: return CU_AD_FORMAT_SIGNED_INT16;
  case KS_I8: return CU_AD_FORMAT_SIGNED_INT8;
  case KS_U32: return CU_AD_FORMAT_UNSIGNED_INT32;
  case KS_U16: return CU_AD_FORMAT_UNSIGNED_INT16;
  case KS_U8: return CU_AD_FORMAT_UNSIGNED_INT8;
  default: ks_raise(L, "a texture cannot hold that dtype");
  }
}

// With several channels, the view's last dimension is theirs.
static CUDA_RESOURCE_DESC resource_of(lua_State *L, const ks_view *view, unsigned channels) {
  const CUarray_format format = format_of(L, view->dtype);
  const size_t size = (size_t)ks_size_of(view->dtype);
  const int rank = channels > 1 ? view->rank - 1 : view->rank;
  if (rank == 1)
    return (CUDA_RESOURCE_DESC){
        .resType = CU_RESOURCE_TYPE_LINEAR,
        .res.linear = {view->address, format, channels, (size_t)view->count * size}};
  return (CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_PITCH2D,
                              .res.pitch2D = {.devPtr = view->address,
                                              .format = format,
                                              .numChannels = channels,
                                              .width = (size_t)view->shape[1],
                                              .height = (size_t)view->shape[0],
                                              .pitchInBytes = (size_t)view->strides[0] * size}};
}

// Each list of names is in the order of the driver's constants.
static CUDA_TEXTURE_DESC sampling_of(lua_State *L, int table) {
  static const char *const addresses[] = {"wrap", "clamp", "mirror", "border", NULL};
  static const char *const filters[] = {"point", "linear", NULL};
  const CUaddress_mode address = (CUaddress_mode)ks_option_field(L, table, "address", addresses);
  CUDA_TEXTURE_DESC sampling = {.addressMode = {address, address, address},
                                .filterMode =
                                    (CUfilter_mode)ks_option_field(L, table, "filter", filters)};
  if (ks_boolean_field(L, table, "normalized")) sampling.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (!ks_boolean_field(L, table, "as_float")) sampling.flags |= CU_TRSF_READ_AS_INTEGER;
  return sampling;
}

// Returns the texture, and the bytes that a kernel is given for it.
static int new_texture(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  if (buffer->on_host) ks_raise(L, "a texture needs a buffer on the GPU");
  const unsigned channels = (unsigned)ks_integer_field(L, 2, "channels", 1);
  const CUDA_RESOURCE_DESC resource = resource_of(L, &buffer->view, channels);
  const CUDA_TEXTURE_DESC sampling = sampling_of(L, 2);
  CUtexObject *texture = ks_new(L, TEXTURE, sizeof *texture);
  ks_check(L, KS_CUDA(cuTexObjectCreate, texture, &resource, &sampling, NULL));
  lua_pushlstring(L, (const char *)texture, sizeof *texture);
  return 2;
}

static int close_texture(lua_State *L) {
  CUtexObject *texture = luaL_checkudata(L, 1, TEXTURE);
  if (*texture) cuda.cuTexObjectDestroy(*texture);
  *texture = 0;
  return 0;
}

void ks_bind_texture(lua_State *L) {
  static const luaL_Reg none[] = {{NULL, NULL}};
  ks_define_type(L, TEXTURE, none, close_texture);
  lua_pushcfunction(L, new_texture);
  lua_setfield(L, -2, "texture");
}

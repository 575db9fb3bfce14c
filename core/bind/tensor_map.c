// TMA tensor maps, as the bytes of a kernel argument.
#include "bind.h"

enum { MAX_MAP_RANK = 5, MAX_BOX = 256, ALIGNMENT = 16 };

// Copies need only the size of an element; floats keep their type for reductions.
static CUtensorMapDataType map_type(ks_dtype dtype) {
  switch (dtype) {
  case KS_F64: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  case KS_F32: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  case KS_F16: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  case KS_BF16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
  case KS_I64: return CU_TENSOR_MAP_DATA_TYPE_INT64;
  case KS_U64: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
  case KS_I32: return CU_TENSOR_MAP_DATA_TYPE_INT32;
  case KS_U32: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
  case KS_I16:
  case KS_U16: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
  default: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  }
}

static CUtensorMapSwizzle swizzle_of(lua_State *L, lua_Integer bytes) {
  switch (bytes) {
  case 0: return CU_TENSOR_MAP_SWIZZLE_NONE;
  case 32: return CU_TENSOR_MAP_SWIZZLE_32B;
  case 64: return CU_TENSOR_MAP_SWIZZLE_64B;
  case 128: return CU_TENSOR_MAP_SWIZZLE_128B;
  default: ks_raise(L, "a tensor map's swizzle must be 0, 32, 64 or 128");
  }
}

// The driver answers every mistake with "invalid argument".
static void check_layout(lua_State *L, const ks_view *view, const ks_i64 *box, ks_i64 swizzle) {
  const int size = ks_size_of(view->dtype), last = view->rank - 1;
  if (view->strides[last] != 1) ks_raise(L, "a tensor map's last dimension must have stride 1");
  bool aligned = view->address % ALIGNMENT == 0 && box[last] * size % ALIGNMENT == 0;
  for (int d = 0; d < last; d++) aligned = aligned && view->strides[d] * size % ALIGNMENT == 0;
  if (!aligned)
    ks_raise(L, "a tensor map's start, strides and box rows must be multiples of 16 bytes");
  if (swizzle && box[last] * size > swizzle)
    ks_raise(L, "a row of the tensor map's box is longer than its swizzle");
}

static int tensor_map(lua_State *L) {
  const ks_buffer *buffer = ks_check_buffer(L, 1);
  const ks_view *view = &buffer->view;
  if (buffer->on_host) ks_raise(L, "a tensor map needs a buffer on the GPU");
  ks_i64 box[MAX_MAP_RANK];
  const int rank = ks_read_sizes(L, 2, "box", box, MAX_MAP_RANK, MAX_BOX);
  if (rank == 0 || rank != view->rank) ks_raise(L, "the box needs one size for each dimension");
  const lua_Integer swizzle = luaL_optinteger(L, 3, 0);
  check_layout(L, view, box, swizzle);

  // The driver lists the fastest dimension first, and leaves out its stride.
  cuuint64_t shape[MAX_MAP_RANK], strides[MAX_MAP_RANK];
  cuuint32_t tile[MAX_MAP_RANK], steps[MAX_MAP_RANK];
  for (int d = 0; d < rank; d++) {
    shape[d] = (cuuint64_t)view->shape[rank - 1 - d];
    strides[d] = (cuuint64_t)(view->strides[rank - 1 - d] * ks_size_of(view->dtype));
    tile[d] = (cuuint32_t)box[rank - 1 - d];
    steps[d] = 1;
  }
  CUtensorMap map;
  ks_check(L, KS_CUDA(cuTensorMapEncodeTiled, &map, map_type(view->dtype), (cuuint32_t)rank,
                      (void *)view->address, shape, strides + 1, tile, steps,
                      CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle_of(L, swizzle),
                      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  lua_pushlstring(L, (const char *)&map, sizeof map);
  return 1;
}

void ks_bind_tensor_map(lua_State *L) {
  lua_pushcfunction(L, tensor_map);
  lua_setfield(L, -2, "tensor_map");
}

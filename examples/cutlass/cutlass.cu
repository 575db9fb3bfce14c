#include <cutlass/cutlass.h>
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

namespace epilogue = cutlass::epilogue;
namespace gemm = cutlass::gemm;

using bf16 = cutlass::bfloat16_t;
using Rows = cutlass::layout::RowMajor;
using Columns = cutlass::layout::ColumnMajor;
using Hopper = cutlass::arch::Sm90;
using TensorCores = cutlass::arch::OpClassTensorOp;
using Tile = cute::Shape<cute::Int<TILE_M>, cute::Int<TILE_N>, cute::Int<TILE_K>>;
using Cluster = cute::Shape<cute::Int<CLUSTER_M>, cute::Int<CLUSTER_N>, cute::_1>;
constexpr int ALIGNMENT = 8; // elements in the 16 bytes that TMA needs

// Nothing is added to the product, which `void` says.
using Epilogue = epilogue::collective::CollectiveBuilder<
    Hopper, TensorCores, Tile, Cluster, epilogue::collective::EpilogueTileAuto, float, float, void,
    Rows, ALIGNMENT, bf16, Rows, ALIGNMENT, epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;

using Mainloop = gemm::collective::CollectiveBuilder<
    Hopper, TensorCores, bf16, Rows, ALIGNMENT, bf16, Columns, ALIGNMENT, float, Tile, Cluster,
    gemm::collective::StageCount<STAGES>, gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;

using Kernel = gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, Mainloop, Epilogue>;
using Gemm = gemm::device::GemmUniversalAdapter<Kernel>;

// The stride between rows, then between a row's elements, then between the matrices of a batch.
static auto rows_of(int length) {
  return cute::make_stride(int64_t(length), cute::_1(), int64_t(0));
}

cutlass::Status multiply(bf16 *y, const bf16 *x, const bf16 *w, int m, int n, int k, int swizzle,
                         int sm_count, cudaStream_t stream) {
  Gemm::Arguments arguments{gemm::GemmUniversalMode::kGemm,
                            {m, n, k},
                            {x, rows_of(k), w, rows_of(k)},
                            {{}, nullptr, rows_of(n), y, rows_of(n)}};
  arguments.hw_info.sm_count = sm_count;
  arguments.scheduler.max_swizzle_size = swizzle;
  const cutlass::Status status = Gemm::can_implement(arguments);
  return status == cutlass::Status::kSuccess ? Gemm().run(arguments, nullptr, stream) : status;
}

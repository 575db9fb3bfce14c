
import triton
import triton.language as tl

from torch._inductor.runtime import triton_helpers, triton_heuristics
from torch._inductor.runtime.triton_helpers import libdevice, math as tl_math
from torch._inductor.runtime.hints import AutotuneHint, ReductionHint, TileHint, DeviceProperties
triton_helpers.set_driver_to_gpu()

from torch._dynamo.testing import rand_strided
from torch._C import _cuda_getCurrentRawStream as get_raw_stream
import torch

@triton.jit
def _triton_helper_fn_add0(arg0_0, arg1_0):
    tmp0 = arg0_0 + arg1_0
    return tmp0

@triton_heuristics.split_scan(
    size_hints={'x': 1, 'r0_': 131072},
    reduction_hint=ReductionHint.INNER,
    filename=__file__,
    triton_meta={'signature': {'in_out_ptr0': '*bf16', 'out_ptr0': '*bf16', 'out_ptr1': '*fp32', 'ws_ptr': '*u8', 'xnumel': 'constexpr', 'r0_numel': 'i32', 'R0_BLOCK': 'constexpr'}, 'device': DeviceProperties(type='cuda', index=0, multi_processor_count=132, cc=90, major=9, regs_per_multiprocessor=65536, max_threads_per_multi_processor=2048, max_threads_per_block=1024, warp_size=32), 'constants': {'xnumel': 1}, 'native_matmul': False, 'enable_fp_fusion': True, 'launch_pdl': False, 'disable_ftz': False, 'configs': [{(0,): [['tt.divisibility', 16]], (1,): [['tt.divisibility', 16]], (2,): [['tt.divisibility', 16]], (3,): [['tt.divisibility', 16]], (5,): [['tt.divisibility', 16]]}]},
    inductor_meta={'grid_type': 'SplitScanGrid', 'autotune_hints': set(), 'kernel_name': 'triton_spl_fused__to_copy_cumsum_relu_sin_view_2', 'mutated_arg_names': ['in_out_ptr0', 'ws_ptr'], 'optimize_mem': True, 'no_x_dim': True, 'atomic_add_found': False, 'num_load': 1, 'num_store': 3, 'num_reduction': 0, 'backend_hash': '91D1D1166449D9E2EB66EB9770C9E2C3B0FEB787341F27FEB4D3F0338DA50336', 'assert_indirect_indexing': True, 'autotune_local_cache': True, 'autotune_pointwise': True, 'autotune_remote_cache': None, 'force_disable_caches': False, 'dynamic_scale_rblock': True, 'max_autotune': False, 'max_autotune_pointwise': False, 'min_split_scan_rblock': 256, 'spill_threshold': 16, 'store_cubin': False, 'deterministic': False, 'force_filter_reduction_configs': False, 'mix_order_reduction_allow_multi_stages': False, 'are_deterministic_algorithms_enabled': False, 'tiling_scores': {'x': 0, 'r0_': 2097152}, 'kernel_num_gb': 0.00131072, 'kernel_flop': 0}
)
@triton.jit
def triton_spl_fused__to_copy_cumsum_relu_sin_view_2(in_out_ptr0, out_ptr0, out_ptr1, ws_ptr, xnumel, r0_numel, R0_BLOCK : tl.constexpr):
    xnumel = 1
    XBLOCK: tl.constexpr = 1
    r0_numel = 131072
    rnumel = r0_numel
    RBLOCK: tl.constexpr = R0_BLOCK
    xoffset = tl.program_id(1) * XBLOCK
    xindex = tl.full([1], xoffset, tl.int32)
    xmask = tl.full([R0_BLOCK], True, tl.int1)
    r0_offset = tl.program_id(0) * R0_BLOCK
    r0_index = r0_offset + tl.arange(0, R0_BLOCK)[:]
    r0_mask = tl.full([R0_BLOCK], True, tl.int1)[:]
    roffset = r0_offset
    rindex = r0_index
    r0_0 = r0_index
    r0_1 = (r0_index % 128)
    r0_2 = r0_index // 128
    tmp0 = tl.load(in_out_ptr0 + (r0_0), None, eviction_policy='evict_last').to(tl.float32)
    tmp5 = tl.num_programs(0)
    tmp6 = ws_ptr.to(tl.pointer_type(tl.uint64)) + xoffset * 1 * tmp5
    tmp1 = tl.full([1], 0, tl.int32)
    tmp2 = triton_helpers.maximum(tmp1, tmp0)
    tmp3 = tl_math.sin(tmp2)
    tmp4 = tmp2.to(tl.float32)
    tmp7 = tmp4.to(tl.float32)
    tmp8 = tl.broadcast_to(tmp7, [R0_BLOCK])
    tmp9 = tl.reduce(tmp8, 0, _triton_helper_fn_add0)
    tmp10 = triton_helpers.exclusive_scan_decoupled_lookback(
        tmp6,
        tmp9,
        tl.program_id(0),
        _triton_helper_fn_add0,
        DTYPE_VALUE_AS_UINT=tl.uint32,
        DTYPE_PACK=tl.uint64,
    )
    tmp11 = tl.associative_scan(tmp8, 0, _triton_helper_fn_add0)
    tmp12 = _triton_helper_fn_add0(tmp10, tmp11)
    tmp13 = tl.where(roffset == 0, tmp11, tmp12)
    tl.debug_barrier()
    tl.store(in_out_ptr0 + (tl.broadcast_to(r0_0, [R0_BLOCK])), tmp2, None)
    tl.store(out_ptr0 + (tl.broadcast_to(r0_1 + 256*r0_2, [R0_BLOCK])), tmp3, None)
    tl.store(out_ptr1 + (tl.broadcast_to(r0_0, [R0_BLOCK])), tmp13, None)


def get_args():
    arg_0 = rand_strided((1024, 128), (128, 1), device='cuda:0', dtype=torch.bfloat16)
    arg_1 = rand_strided((1024, 128), (256, 1), device='cuda:0', dtype=torch.bfloat16)
    arg_2 = rand_strided((131072,), (1,), device='cuda:0', dtype=torch.float32)
    arg_3 = torch.zeros(4096, device='cuda:0', dtype=torch.uint8)
    return arg_0, arg_1, arg_2, arg_3, 1, 131072,


def call(args):
    with torch.cuda._DeviceGuard(0):
        torch.cuda.set_device(0)
        stream0 = get_raw_stream(0)
        triton_spl_fused__to_copy_cumsum_relu_sin_view_2.run(*args, stream=stream0)


def benchmark_all_configs(args):
    with torch.cuda._DeviceGuard(0):
        torch.cuda.set_device(0)
        return triton_spl_fused__to_copy_cumsum_relu_sin_view_2.benchmark_all_configs(*args)


if __name__ == '__main__':
    from torch._inductor.runtime.benchmarking import benchmarker

    args = get_args()
    ms = benchmarker.benchmark(lambda: call(args), device='cuda', rep=40)
    num_gb = 0.00131072
    gb_per_s = num_gb / (ms / 1e3)
    print(f"{ms:.3f}ms    {num_gb:.3f}GB    {gb_per_s:.2f}GB/s")

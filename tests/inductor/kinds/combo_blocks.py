# AOT ID: ['0_inference']
from ctypes import c_void_p, c_long, c_int
import torch
import math
import random
import os
import tempfile
from math import inf, nan
from cmath import nanj
from torch._inductor.hooks import run_intermediate_hooks
from torch._inductor.utils import maybe_profile
from torch._inductor.codegen.memory_planning import _align as align
from torch import device, empty_strided
from torch._inductor.async_compile import AsyncCompile
from torch._inductor.select_algorithm import extern_kernels
import triton
import triton.language as tl
from torch._inductor.runtime.triton_heuristics import start_graph, end_graph
from torch._C import _cuda_getCurrentRawStream as get_raw_stream

aten = torch.ops.aten
inductor_ops = torch.ops.inductor
_quantized = torch.ops._quantized
assert_size_stride = torch._C._dynamo.guards.assert_size_stride
assert_alignment = torch._C._dynamo.guards.assert_alignment
empty_strided_cpu = torch._C._dynamo.guards._empty_strided_cpu
empty_strided_cpu_pinned = torch._C._dynamo.guards._empty_strided_cpu_pinned
empty_strided_cuda = torch._C._dynamo.guards._empty_strided_cuda
empty_strided_xpu = torch._C._dynamo.guards._empty_strided_xpu
empty_strided_mtia = torch._C._dynamo.guards._empty_strided_mtia
reinterpret_tensor = torch._C._dynamo.guards._reinterpret_tensor
alloc_from_pool = torch.ops.inductor._alloc_from_pool
async_compile = AsyncCompile()
empty_strided_p2p = torch._C._distributed_c10d._SymmetricMemory.empty_strided_p2p


# Unsorted Source Nodes: [], Original ATen: []
# Source node to ATen node mapping:
triton_poi_fused_0 = async_compile.triton('triton_poi_fused_0', '''
import triton
import triton.language as tl

from torch._inductor.runtime import triton_helpers, triton_heuristics
from torch._inductor.runtime.triton_helpers import libdevice, math as tl_math
from torch._inductor.runtime.hints import AutotuneHint, ReductionHint, TileHint, DeviceProperties

@triton_heuristics.pointwise(
    size_hints={'x': 16384}, tile_hint=TileHint.DEFAULT,
    filename=__file__,
    triton_meta={'signature': {'in_ptr0': '*fp32', 'in_ptr1': '*fp32', 'out_ptr0': '*fp32', 'out_ptr1': '*fp32', 'XBLOCK_0': 'constexpr', 'XBLOCK_1': 'constexpr'}, 'device': DeviceProperties(type='cuda', index=0, multi_processor_count=132, cc=90, major=9, regs_per_multiprocessor=65536, max_threads_per_multi_processor=2048, max_threads_per_block=1024, warp_size=32), 'constants': {}, 'enable_fp_fusion': True, 'configs': [{(0,): [['tt.divisibility', 16]], (1,): [['tt.divisibility', 16]], (2,): [['tt.divisibility', 16]], (3,): [['tt.divisibility', 16]]}]},
    inductor_meta={'grid_type': 'SequentialFlattenComboKernelGrid', 'combo_grid_meta': {'num_kernels': 2, 'min_blocks': 0, 'default_config': None, 'no_x_dim_0': False, 'heuristic_0': 'pointwise', 'size_hints_0': {'x': 16384}, 'tile_hint_0': 'TileHint.DEFAULT', 'xnumel_0': 9000, 'no_x_dim_1': False, 'heuristic_1': 'pointwise', 'size_hints_1': {'x': 16384}, 'tile_hint_1': 'TileHint.DEFAULT', 'xnumel_1': 10000}, 'kernel_name': 'triton_poi_fused_0', 'mutated_arg_names': [], 'backend_hash': '91D1D1166449D9E2EB66EB9770C9E2C3B0FEB787341F27FEB4D3F0338DA50336', 'assert_indirect_indexing': True, 'autotune_local_cache': True, 'autotune_pointwise': True, 'autotune_remote_cache': None, 'force_disable_caches': False, 'dynamic_scale_rblock': True, 'max_autotune': False, 'max_autotune_pointwise': False, 'min_split_scan_rblock': 256, 'spill_threshold': 16, 'store_cubin': False, 'deterministic': False, 'force_filter_reduction_configs': False, 'mix_order_reduction_allow_multi_stages': False, 'are_deterministic_algorithms_enabled': False}
)
@triton.jit
def triton_poi_fused_0(in_ptr0, in_ptr1, out_ptr0, out_ptr1, XBLOCK_0 : tl.constexpr, XBLOCK_1 : tl.constexpr):
    pid = tl.program_id(0)
    x_blocks_0 = tl.cdiv(9000, XBLOCK_0)
    num_blocks_0 = x_blocks_0
    x_blocks_1 = tl.cdiv(10000, XBLOCK_1)
    num_blocks_1 = num_blocks_0 + x_blocks_1
    if pid < num_blocks_0:
        local_pid = pid
        x_pid_offset = local_pid
        xnumel = 9000
        r0_numel = 1
        xoffset = x_pid_offset * XBLOCK_0
        xindex = xoffset + tl.arange(0, XBLOCK_0)[:]
        xmask = xindex < xnumel
        x0 = xindex
        tmp0 = tl.load(in_ptr0 + (x0), xmask)
        tmp1 = tl_math.sin(tmp0)
        tl.store(out_ptr0 + (x0), tmp1, xmask)
    elif pid < num_blocks_1:
        local_pid = pid - num_blocks_0
        x_pid_offset = local_pid
        xnumel = 10000
        r0_numel = 1
        xoffset = x_pid_offset * XBLOCK_1
        xindex = xoffset + tl.arange(0, XBLOCK_1)[:]
        xmask = xindex < xnumel
        x1 = xindex
        tmp2 = tl.load(in_ptr1 + (x1), xmask)
        tmp3 = tl_math.cos(tmp2)
        tl.store(out_ptr1 + (x1), tmp3, xmask)
    else:
        pass
''', device_str='cuda')


# Unsorted Source Nodes: [], Original ATen: []
# Source node to ATen node mapping:
triton_red_fused_1 = async_compile.triton('triton_red_fused_1', '''
import triton
import triton.language as tl

from torch._inductor.runtime import triton_helpers, triton_heuristics
from torch._inductor.runtime.triton_helpers import libdevice, math as tl_math
from torch._inductor.runtime.hints import AutotuneHint, ReductionHint, TileHint, DeviceProperties

@triton_heuristics.reduction(
    size_hints={'x': 512, 'r0_': 2048},
    reduction_hint=ReductionHint.INNER,
    filename=__file__,
    triton_meta={'signature': {'in_ptr0': '*fp32', 'in_ptr1': '*fp32', 'in_ptr2': '*fp32', 'out_ptr0': '*fp32', 'out_ptr1': '*fp32', 'out_ptr2': '*fp32', 'XBLOCK_0': 'constexpr', 'XBLOCK_1': 'constexpr', 'XBLOCK_2': 'constexpr', 'R0_BLOCK_2': 'constexpr'}, 'device': DeviceProperties(type='cuda', index=0, multi_processor_count=132, cc=90, major=9, regs_per_multiprocessor=65536, max_threads_per_multi_processor=2048, max_threads_per_block=1024, warp_size=32), 'constants': {}, 'enable_fp_fusion': True, 'configs': [{(0,): [['tt.divisibility', 16]], (1,): [['tt.divisibility', 16]], (2,): [['tt.divisibility', 16]], (3,): [['tt.divisibility', 16]], (4,): [['tt.divisibility', 16]], (5,): [['tt.divisibility', 16]]}]},
    inductor_meta={'grid_type': 'SequentialFlattenComboKernelGrid', 'combo_grid_meta': {'num_kernels': 3, 'min_blocks': 0, 'default_config': None, 'no_x_dim_0': None, 'heuristic_0': 'persistent_reduction', 'size_hints_0': {'x': 128, 'r0_': 64}, 'xnumel_0': 100, 'no_x_dim_1': None, 'heuristic_1': 'persistent_reduction', 'size_hints_1': {'x': 1024, 'r0_': 32}, 'xnumel_1': 700, 'no_x_dim_2': False, 'heuristic_2': 'reduction', 'size_hints_2': {'x': 512, 'r0_': 2048}, 'xnumel_2': 500}, 'kernel_name': 'triton_red_fused_1', 'mutated_arg_names': [], 'backend_hash': '91D1D1166449D9E2EB66EB9770C9E2C3B0FEB787341F27FEB4D3F0338DA50336', 'assert_indirect_indexing': True, 'autotune_local_cache': True, 'autotune_pointwise': True, 'autotune_remote_cache': None, 'force_disable_caches': False, 'dynamic_scale_rblock': True, 'max_autotune': False, 'max_autotune_pointwise': False, 'min_split_scan_rblock': 256, 'spill_threshold': 16, 'store_cubin': False, 'deterministic': False, 'force_filter_reduction_configs': False, 'mix_order_reduction_allow_multi_stages': False, 'are_deterministic_algorithms_enabled': False}
)
@triton.jit
def triton_red_fused_1(in_ptr0, in_ptr1, in_ptr2, out_ptr0, out_ptr1, out_ptr2, XBLOCK_0 : tl.constexpr, XBLOCK_1 : tl.constexpr, XBLOCK_2 : tl.constexpr, R0_BLOCK_2 : tl.constexpr):
    pid = tl.program_id(0)
    x_blocks_0 = tl.cdiv(100, XBLOCK_0)
    num_blocks_0 = x_blocks_0
    x_blocks_1 = tl.cdiv(700, XBLOCK_1)
    num_blocks_1 = num_blocks_0 + x_blocks_1
    x_blocks_2 = tl.cdiv(500, XBLOCK_2)
    num_blocks_2 = num_blocks_1 + x_blocks_2
    if pid < num_blocks_0:
        local_pid = pid
        x_pid_offset = local_pid
        xnumel = 100
        r0_numel = 64
        R0_BLOCK_0: tl.constexpr = 64
        rnumel = r0_numel
        RBLOCK: tl.constexpr = R0_BLOCK_0
        xoffset = x_pid_offset * XBLOCK_0
        xindex = xoffset + tl.arange(0, XBLOCK_0)[:, None]
        xmask = xindex < xnumel
        r0_index = tl.arange(0, R0_BLOCK_0)[None, :]
        r0_offset = 0
        r0_mask = r0_index < r0_numel
        roffset = r0_offset
        rindex = r0_index
        r0_1 = r0_index
        x0 = xindex
        tmp0 = tl.load(in_ptr0 + (r0_1 + 64*x0), r0_mask & xmask, other=0.0)
        tmp1 = tl.broadcast_to(tmp0, [XBLOCK_0, R0_BLOCK_0])
        tmp3 = tl.where(r0_mask & xmask, tmp1, 0)
        tmp4 = tl.sum(tmp3, 1)[:, None].to(tl.float32)
        tl.store(out_ptr0 + (x0), tmp4, xmask)
    elif pid < num_blocks_1:
        local_pid = pid - num_blocks_0
        x_pid_offset = local_pid
        xnumel = 700
        r0_numel = 32
        R0_BLOCK_1: tl.constexpr = 32
        rnumel = r0_numel
        RBLOCK: tl.constexpr = R0_BLOCK_1
        xoffset = x_pid_offset * XBLOCK_1
        xindex = xoffset + tl.arange(0, XBLOCK_1)[:, None]
        xmask = xindex < xnumel
        r0_index = tl.arange(0, R0_BLOCK_1)[None, :]
        r0_offset = 0
        r0_mask = r0_index < r0_numel
        roffset = r0_offset
        rindex = r0_index
        r0_3 = r0_index
        x2 = xindex
        tmp5 = tl.load(in_ptr1 + (r0_3 + 32*x2), r0_mask & xmask, other=0.0)
        tmp6 = tl.broadcast_to(tmp5, [XBLOCK_1, R0_BLOCK_1])
        tmp8 = tl.where(r0_mask & xmask, tmp6, float("-inf"))
        tmp9 = triton_helpers.max2(tmp8, 1)[:, None].to(tl.float32)
        tl.store(out_ptr1 + (x2), tmp9, xmask)
    elif pid < num_blocks_2:
        local_pid = pid - num_blocks_1
        x_pid_offset = local_pid
        xnumel = 500
        r0_numel = 2000
        rnumel = r0_numel
        RBLOCK: tl.constexpr = R0_BLOCK_2
        xoffset = x_pid_offset * XBLOCK_2
        xindex = xoffset + tl.arange(0, XBLOCK_2)[:, None]
        xmask = xindex < xnumel
        r0_base = tl.arange(0, R0_BLOCK_2)[None, :]
        rbase = r0_base
        x4 = xindex
        _tmp12 = tl.full([XBLOCK_2, R0_BLOCK_2], float("-inf"), tl.float32)
        for r0_offset in tl.range(0, r0_numel, R0_BLOCK_2):
            r0_index = r0_offset + r0_base
            r0_mask = r0_index < r0_numel
            roffset = r0_offset
            rindex = r0_index
            r0_5 = r0_index
            tmp10 = tl.load(in_ptr2 + (r0_5 + 2000*x4), r0_mask & xmask, eviction_policy='evict_first', other=0.0)
            tmp11 = tl.broadcast_to(tmp10, [XBLOCK_2, R0_BLOCK_2])
            tmp13 = triton_helpers.maximum(_tmp12, tmp11)
            _tmp12 = tl.where(r0_mask & xmask, tmp13, _tmp12)
        tmp12 = triton_helpers.max2(_tmp12, 1)[:, None]
        tl.store(out_ptr2 + (x4), tmp12, xmask)
    else:
        pass
''', device_str='cuda')


# Unsorted Source Nodes: [], Original ATen: []
# Source node to ATen node mapping:
triton_red_fused_2 = async_compile.triton('triton_red_fused_2', '''
import triton
import triton.language as tl

from torch._inductor.runtime import triton_helpers, triton_heuristics
from torch._inductor.runtime.triton_helpers import libdevice, math as tl_math
from torch._inductor.runtime.hints import AutotuneHint, ReductionHint, TileHint, DeviceProperties
triton_helpers.set_driver_to_gpu()

@triton_heuristics.reduction(
    size_hints={'x': 512, 'r0_': 4096},
    reduction_hint=ReductionHint.INNER,
    filename=__file__,
    triton_meta={'signature': {'in_ptr0': '*fp32', 'out_ptr0': '*fp32', 'xnumel': 'i32', 'r0_numel': 'i32', 'XBLOCK': 'constexpr', 'R0_BLOCK': 'constexpr'}, 'device': DeviceProperties(type='cuda', index=0, multi_processor_count=132, cc=90, major=9, regs_per_multiprocessor=65536, max_threads_per_multi_processor=2048, max_threads_per_block=1024, warp_size=32), 'constants': {}, 'native_matmul': False, 'enable_fp_fusion': True, 'launch_pdl': False, 'disable_ftz': False, 'configs': [{(0,): [['tt.divisibility', 16]], (1,): [['tt.divisibility', 16]]}]},
    inductor_meta={'grid_type': 'Grid1D', 'autotune_hints': set(), 'kernel_name': 'triton_red_fused_2', 'mutated_arg_names': [], 'optimize_mem': True, 'no_x_dim': False, 'atomic_add_found': False, 'num_load': 1, 'num_store': 1, 'num_reduction': 1, 'backend_hash': '91D1D1166449D9E2EB66EB9770C9E2C3B0FEB787341F27FEB4D3F0338DA50336', 'assert_indirect_indexing': True, 'autotune_local_cache': True, 'autotune_pointwise': True, 'autotune_remote_cache': None, 'force_disable_caches': False, 'dynamic_scale_rblock': True, 'max_autotune': False, 'max_autotune_pointwise': False, 'min_split_scan_rblock': 256, 'spill_threshold': 16, 'store_cubin': False, 'deterministic': False, 'force_filter_reduction_configs': False, 'mix_order_reduction_allow_multi_stages': False, 'are_deterministic_algorithms_enabled': False}
)
@triton.jit
def triton_red_fused_2(in_ptr0, out_ptr0, xnumel, r0_numel, XBLOCK : tl.constexpr, R0_BLOCK : tl.constexpr):
    xnumel = 300
    r0_numel = 3000
    rnumel = r0_numel
    RBLOCK: tl.constexpr = R0_BLOCK
    xoffset = tl.program_id(0) * XBLOCK
    xindex = xoffset + tl.arange(0, XBLOCK)[:, None]
    xmask = xindex < xnumel
    r0_base = tl.arange(0, R0_BLOCK)[None, :]
    rbase = r0_base
    x0 = xindex
    _tmp2 = tl.full([XBLOCK, R0_BLOCK], 0, tl.float32)
    for r0_offset in tl.range(0, r0_numel, R0_BLOCK):
        r0_index = r0_offset + r0_base
        r0_mask = r0_index < r0_numel
        roffset = r0_offset
        rindex = r0_index
        r0_1 = r0_index
        tmp0 = tl.load(in_ptr0 + (r0_1 + 3000*x0), r0_mask & xmask, eviction_policy='evict_first', other=0.0)
        tmp1 = tl.broadcast_to(tmp0, [XBLOCK, R0_BLOCK])
        tmp3 = _tmp2 + tmp1
        _tmp2 = tl.where(r0_mask & xmask, tmp3, _tmp2)
    tmp2 = tl.sum(_tmp2, 1)[:, None]
    tl.store(out_ptr0 + (x0), tmp2, xmask)
''', device_str='cuda')


async_compile.wait(globals())
del async_compile

class Runner:
    def __init__(self, partitions):
        self.partitions = partitions

    def recursively_apply_fns(self, fns):
        new_callables = []
        for fn, c in zip(fns, self.partitions):
            new_callables.append(fn(c))
        self.partitions = new_callables

    def call(self, args):
        arg0_1, arg1_1, arg2_1, arg3_1, arg4_1, arg5_1 = args
        args.clear()
        assert_size_stride(arg0_1, (9000, ), (1, ))
        assert_size_stride(arg1_1, (10000, ), (1, ))
        assert_size_stride(arg2_1, (100, 64), (64, 1))
        assert_size_stride(arg3_1, (700, 32), (32, 1))
        assert_size_stride(arg4_1, (300, 3000), (3000, 1))
        assert_size_stride(arg5_1, (500, 2000), (2000, 1))
        with torch.cuda._DeviceGuard(0):
            torch.cuda.set_device(0)
            buf0 = empty_strided_cuda((9000, ), (1, ), torch.float32)
            buf1 = empty_strided_cuda((10000, ), (1, ), torch.float32)
            buf2 = empty_strided_cuda((100, ), (1, ), torch.float32)
            buf3 = empty_strided_cuda((700, ), (1, ), torch.float32)
            buf5 = empty_strided_cuda((500, ), (1, ), torch.float32)
            buf4 = empty_strided_cuda((300, ), (1, ), torch.float32)
            # Topologically Sorted Source Nodes: [sin, cos, sum_1, amax, sum_2, amax_1], Original ATen: [aten.sin, aten.cos, aten.sum, aten.amax]
            stream0 = get_raw_stream(0)
            triton_poi_fused_0.run(arg0_1, arg1_1, buf0, buf1, stream=stream0)
            # Topologically Sorted Source Nodes: [sin, cos, sum_1, amax, sum_2, amax_1], Original ATen: [aten.sin, aten.cos, aten.sum, aten.amax]
            stream0 = get_raw_stream(0)
            triton_red_fused_1.run(arg2_1, arg3_1, arg5_1, buf2, buf3, buf5, stream=stream0)
            # Topologically Sorted Source Nodes: [sin, cos, sum_1, amax, sum_2, amax_1], Original ATen: [aten.sin, aten.cos, aten.sum, aten.amax]
            stream0 = get_raw_stream(0)
            triton_red_fused_2.run(arg4_1, buf4, 300, 3000, stream=stream0)
            del arg0_1
            del arg1_1
            del arg2_1
            del arg3_1
            del arg4_1
            del arg5_1
        return (buf0, buf1, buf2, buf3, buf4, buf5, )

runner = Runner(partitions=[])
call = runner.call
recursively_apply_fns = runner.recursively_apply_fns


def get_args():
    from torch._dynamo.testing import rand_strided
    arg0_1 = rand_strided((9000, ), (1, ), device='cuda:0', dtype=torch.float32)
    arg1_1 = rand_strided((10000, ), (1, ), device='cuda:0', dtype=torch.float32)
    arg2_1 = rand_strided((100, 64), (64, 1), device='cuda:0', dtype=torch.float32)
    arg3_1 = rand_strided((700, 32), (32, 1), device='cuda:0', dtype=torch.float32)
    arg4_1 = rand_strided((300, 3000), (3000, 1), device='cuda:0', dtype=torch.float32)
    arg5_1 = rand_strided((500, 2000), (2000, 1), device='cuda:0', dtype=torch.float32)
    return [arg0_1, arg1_1, arg2_1, arg3_1, arg4_1, arg5_1]


def benchmark_compiled_module(args, times=10, repeat=10):
    from torch._inductor.utils import print_performance
    fn = lambda: call(list(args))
    return print_performance(fn, times=times, repeat=repeat)


if __name__ == "__main__":
    from torch._inductor.wrapper_benchmark import compiled_module_main
    args = get_args()
    compiled_module_main('None', lambda times, repeat: benchmark_compiled_module(args, times=times, repeat=repeat))

# AOT ID: ['12_inference']
import torch
from torch import device, empty_strided
from torch._inductor.async_compile import AsyncCompile
from torch._C._dynamo.guards import copy_if_misaligned
from torch._C import _cuda_getCurrentRawStream as get_raw_stream

assert_size_stride_grouped = torch._C._dynamo.guards.assert_size_stride_grouped
empty_strided_cuda = torch._C._dynamo.guards._empty_strided_cuda
async_compile = AsyncCompile()


# Topologically Sorted Source Nodes: [permute, getitem, getitem_1, add], Original ATen: [aten.permute, aten.slice, aten.add]
# Source node to ATen node mapping:
# Graph fragment:
import os
from torch._inductor.runtime.runtime_utils import cache_dir

import triton
import triton.language as tl

from torch._inductor.runtime import triton_helpers, triton_heuristics
from torch._inductor.runtime.triton_helpers import libdevice, math as tl_math
from torch._inductor.runtime.hints import AutotuneHint, ReductionHint, TileHint, DeviceProperties
triton_helpers.set_driver_to_gpu()

@triton_heuristics.pointwise(
    size_hints={'z1_': 32, 'z0_': 16, 'y': 32, 'x': 8}, 
    filename=os.path.join(cache_dir(), '2q', 'c2qreav5tt2mzze6hfhy52kwr5hrmos5ltcffcqa35zmafh3si5m.py'),
    triton_meta={'signature': {'in_ptr0': '*fp32', 'in_ptr1': '*fp32', 'out_ptr0': '*fp32', 'z1_numel': 'i32', 'z0_numel': 'i32', 'ynumel': 'i32', 'xnumel': 'i32', 'Z1_BLOCK': 'constexpr', 'Z0_BLOCK': 'constexpr', 'YBLOCK': 'constexpr', 'XBLOCK': 'constexpr'}, 'device': DeviceProperties(type='cuda', index=0, multi_processor_count=132, cc=90, major=9, regs_per_multiprocessor=65536, max_threads_per_multi_processor=2048, max_threads_per_block=1024, warp_size=32, xcc_count=None), 'constants': {}, 'native_matmul': False, 'enable_fp_fusion': True, 'launch_pdl': False, 'disable_ftz': False, 'configs': [{(0,): [['tt.divisibility', 16]], (1,): [['tt.divisibility', 16]], (2,): [['tt.divisibility', 16]]}]},
    inductor_meta={'grid_type': 'GridND', 'rank': 4, 'kernel_name': 'triton_poi_fused_add_permute_slice_0', 'mutated_arg_names': [], 'optimize_mem': True, 'no_x_dim': False, 'atomic_add_found': False, 'num_load': 2, 'num_store': 1, 'num_reduction': 0, 'autotune_hints': (), 'backend_hash': '0000000000000000000000000000000000000000000000000000000000000000', 'assert_indirect_indexing': True, 'autotune_local_cache': True, 'autotune_pointwise': True, 'autotune_remote_cache': None, 'force_disable_caches': False, 'dynamic_scale_rblock': True, 'incremental_autotune': False, 'max_autotune': False, 'max_autotune_pointwise': False, 'max_autotune_reduction': False, 'min_split_scan_rblock': 256, 'spill_threshold': 16, 'store_cubin': False, 'deterministic': False, 'batch_invariant': False, 'force_filter_reduction_configs': False, 'mix_order_reduction_allow_multi_stages': True, 'dynamic_disable_pipelining': True, 'are_deterministic_algorithms_enabled': False},
    min_elem_per_thread=0
)
@triton.jit
def triton_poi_fused_add_permute_slice_0(in_ptr0, in_ptr1, out_ptr0, z1_numel, z0_numel, ynumel, xnumel, Z1_BLOCK : tl.constexpr, Z0_BLOCK : tl.constexpr, YBLOCK : tl.constexpr, XBLOCK : tl.constexpr):
    z1_numel = 20
    z0_numel = 12
    ynumel = 30
    xnumel = 8
    z1_offset = (tl.program_id(2) // tl.cdiv(z0_numel, Z0_BLOCK)).to(tl.int32) * Z1_BLOCK
    z1_index = z1_offset + tl.arange(0, Z1_BLOCK)[:, None, None, None]
    z1_mask = z1_index < z1_numel
    z0_offset = (tl.program_id(2) % tl.cdiv(z0_numel, Z0_BLOCK)).to(tl.int32) * Z0_BLOCK
    z0_index = z0_offset + tl.arange(0, Z0_BLOCK)[None, :, None, None]
    z0_mask = z0_index < z0_numel
    yoffset = tl.program_id(1) * YBLOCK
    yindex = yoffset + tl.arange(0, YBLOCK)[None, None, :, None]
    ymask = yindex < ynumel
    xoffset = tl.program_id(0) * XBLOCK
    xindex = xoffset + tl.arange(0, XBLOCK)[None, None, None, :]
    xmask = xindex < xnumel
    x3 = xindex
    y2 = yindex
    z0_1 = z0_index
    z1_0 = z1_index
    tmp0 = tl.load(in_ptr0 + (1 + x3 + 9*y2 + 270*z0_1 + 3240*z1_0), xmask & ymask & z0_mask & z1_mask)
    tmp1 = tl.load(in_ptr1 + (795 + y2 + 33*z1_0 + 726*z0_1 + 9438*x3), xmask & ymask & z0_mask & z1_mask)
    tmp2 = tmp0 + tmp1
    tl.store(out_ptr0 + (x3 + 8*y2 + 240*z0_1 + 2880*z1_0), tmp2, xmask & ymask & z0_mask & z1_mask)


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
        arg0_1, arg1_1 = args
        args.clear()
        assert_size_stride_grouped((arg0_1, arg1_1), ((20, 12, 30, 9), (8, 13, 22, 33)), ((3240, 270, 9, 1), (9438, 726, 33, 1)), 'input')
        with torch.cuda._DeviceGuard(0):
            torch.cuda.set_device(0)
            arg0_1 = copy_if_misaligned(arg0_1)
            arg1_1 = copy_if_misaligned(arg1_1)
            buf0 = empty_strided_cuda((8, 12, 20, 30), (1, 240, 2880, 8), torch.float32)
            # Topologically Sorted Source Nodes: [permute, getitem, getitem_1, add], Original ATen: [aten.permute, aten.slice, aten.add]
            raw_stream0 = get_raw_stream(0)
            triton_poi_fused_add_permute_slice_0.run(arg0_1, arg1_1, buf0, 20, 12, 30, 8, stream=raw_stream0)
            del arg0_1
            del arg1_1
        return (buf0, )

runner = Runner(partitions=[])
call = runner.call
recursively_apply_fns = runner.recursively_apply_fns


def get_args():
    from torch._dynamo.testing import rand_strided
    arg0_1 = rand_strided((20, 12, 30, 9), (3240, 270, 9, 1), device='cuda:0', dtype=torch.float32)
    arg1_1 = rand_strided((8, 13, 22, 33), (9438, 726, 33, 1), device='cuda:0', dtype=torch.float32)
    return [arg0_1, arg1_1]


def benchmark_compiled_module(args, times=10, repeat=10):
    from torch._inductor.utils import print_performance
    fn = lambda: call(list(args))
    return print_performance(fn, times=times, repeat=repeat, device='cuda')


if __name__ == "__main__":
    from torch._inductor.wrapper_benchmark import compiled_module_main
    args = get_args()
    compiled_module_main('None', lambda times, repeat: benchmark_compiled_module(args, times=times, repeat=repeat))

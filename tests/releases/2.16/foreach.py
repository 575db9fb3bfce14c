# AOT ID: ['2_inference']
import torch
from torch import device, empty_strided
from torch._inductor.async_compile import AsyncCompile
from torch._C._dynamo.guards import copy_if_misaligned
from torch._C import _cuda_getCurrentRawStream as get_raw_stream
from torch._C import _cuda_getCurrentRawStream as get_raw_stream

assert_size_stride_grouped = torch._C._dynamo.guards.assert_size_stride_grouped
async_compile = AsyncCompile()


# Unsorted Source Nodes: [], Original ATen: []
# Source node to ATen node mapping:
import os
from torch._inductor.runtime.runtime_utils import cache_dir

import triton
import triton.language as tl

from torch._inductor.runtime import triton_helpers, triton_heuristics
from torch._inductor.runtime.triton_helpers import libdevice, math as tl_math
from torch._inductor.runtime.hints import AutotuneHint, ReductionHint, TileHint, DeviceProperties

@triton_heuristics.foreach(
    filename=os.path.join(cache_dir(), 'lb', 'clbjxgplg5vj4gtp6i77q35ab63hlscpfwakf3mm4i5ebxhczas4.py'),
    triton_meta={'signature': {'in_ptr0': '*fp32', 'in_ptr1': '*fp32', 'in_ptr2': '*fp32', 'in_ptr3': '*fp32', 'in_ptr4': '*fp32', 'in_ptr5': '*fp32', 'out_ptr0': '*fp32', 'out_ptr1': '*fp32', 'out_ptr2': '*fp32'}, 'device': DeviceProperties(type='cuda', index=0, multi_processor_count=132, cc=90, major=9, regs_per_multiprocessor=65536, max_threads_per_multi_processor=2048, max_threads_per_block=1024, warp_size=32, xcc_count=None), 'constants': {}, 'enable_fp_fusion': True, 'launch_pdl': False, 'disable_ftz': False, 'configs': [{(0,): [['tt.divisibility', 16]], (1,): [['tt.divisibility', 16]], (2,): [['tt.divisibility', 16]], (3,): [['tt.divisibility', 16]], (4,): [['tt.divisibility', 16]], (5,): [['tt.divisibility', 16]], (6,): [['tt.divisibility', 16]], (7,): [['tt.divisibility', 16]], (8,): [['tt.divisibility', 16]]}]},
    inductor_meta={'grid_type': 'SequentialComboKernelGrid', 'combo_grid_meta': {'num_kernels': 3, 'min_blocks': 0, 'autotune_grouping': True, 'block_arg_names': ('XBLOCK',), 'default_config': {'XBLOCK': 1024}, 'no_x_dim_0': False, 'xnumel_0': 300, 'no_x_dim_1': False, 'xnumel_1': 5000, 'no_x_dim_2': False, 'xnumel_2': 70000}, 'kernel_name': 'triton_for_fused_0', 'mutated_arg_names': ['in_ptr0', 'in_ptr2', 'in_ptr4', 'out_ptr0', 'out_ptr1', 'out_ptr2'], 'optimize_mem': True, 'backend_hash': '0000000000000000000000000000000000000000000000000000000000000000', 'assert_indirect_indexing': True, 'autotune_local_cache': True, 'autotune_pointwise': True, 'autotune_remote_cache': None, 'force_disable_caches': False, 'dynamic_scale_rblock': True, 'incremental_autotune': False, 'max_autotune': False, 'max_autotune_pointwise': False, 'max_autotune_reduction': False, 'min_split_scan_rblock': 256, 'spill_threshold': 16, 'store_cubin': False, 'deterministic': False, 'batch_invariant': False, 'force_filter_reduction_configs': False, 'mix_order_reduction_allow_multi_stages': True, 'dynamic_disable_pipelining': True, 'are_deterministic_algorithms_enabled': False},
)
@triton.jit
def triton_for_fused_0(in_ptr0, in_ptr1, in_ptr2, in_ptr3, in_ptr4, in_ptr5, out_ptr0, out_ptr1, out_ptr2):
    pid = tl.program_id(0)
    XBLOCK: tl.constexpr = 1024
    num_xblocks_0 = tl.cdiv(300, XBLOCK)
    num_xblocks_1 = num_xblocks_0 + tl.cdiv(5000, XBLOCK)
    num_xblocks_2 = num_xblocks_1 + tl.cdiv(70000, XBLOCK)
    if pid < num_xblocks_0:
        pid_offset = pid
        xnumel = 300
        r0_numel = 1
        foreach_arg0 = in_ptr0
        foreach_arg1 = in_ptr1
        foreach_arg2 = out_ptr0
    elif pid < num_xblocks_1:
        pid_offset = pid - num_xblocks_0
        xnumel = 5000
        r0_numel = 1
        foreach_arg0 = in_ptr2
        foreach_arg1 = in_ptr3
        foreach_arg2 = out_ptr1
    elif pid < num_xblocks_2:
        pid_offset = pid - num_xblocks_1
        xnumel = 70000
        r0_numel = 1
        foreach_arg0 = in_ptr4
        foreach_arg1 = in_ptr5
        foreach_arg2 = out_ptr2
    else:
        pid_offset = 0
        xnumel = 0
        r0_numel = 0
        foreach_arg0 = in_ptr0
        foreach_arg1 = in_ptr1
        foreach_arg2 = out_ptr0
    xoffset = pid_offset * XBLOCK
    xindex = xoffset + tl.arange(0, XBLOCK)[:]
    xmask = xindex < xnumel
    x0 = xindex
    tmp0 = tl.load(foreach_arg0 + (x0), xmask)
    tmp1 = tl.load(foreach_arg1 + (x0), xmask)
    tmp2 = tl.full([1], 0.1, tl.float32)
    tmp3 = tmp1 * tmp2
    tmp4 = tmp0 + tmp3
    tl.store(foreach_arg2 + (x0), tmp4, xmask)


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
        assert_size_stride_grouped((arg3_1, arg0_1, arg4_1, arg1_1, arg5_1, arg2_1), ((300, ), (300, ), (5000, ), (5000, ), (70000, ), (70000, )), ((1, ), (1, ), (1, ), (1, ), (1, ), (1, )), 'input')
        with torch.cuda._DeviceGuard(0):
            torch.cuda.set_device(0)
            arg0_1 = copy_if_misaligned(arg0_1)
            arg1_1 = copy_if_misaligned(arg1_1)
            arg2_1 = copy_if_misaligned(arg2_1)
            # Topologically Sorted Source Nodes: [_foreach_mul, _foreach_add_], Original ATen: [aten._foreach_mul, aten._foreach_add]
            raw_stream0 = get_raw_stream(0)
            triton_for_fused_0.run(arg3_1, arg0_1, arg4_1, arg1_1, arg5_1, arg2_1, arg3_1, arg4_1, arg5_1, stream=raw_stream0)
            del arg0_1
            del arg1_1
            del arg2_1
            del arg3_1
            del arg4_1
            del arg5_1
        return ()

runner = Runner(partitions=[])
call = runner.call
recursively_apply_fns = runner.recursively_apply_fns


def get_args():
    from torch._dynamo.testing import rand_strided
    arg0_1 = rand_strided((300, ), (1, ), device='cuda:0', dtype=torch.float32)
    arg1_1 = rand_strided((5000, ), (1, ), device='cuda:0', dtype=torch.float32)
    arg2_1 = rand_strided((70000, ), (1, ), device='cuda:0', dtype=torch.float32)
    arg3_1 = rand_strided((300, ), (1, ), device='cuda:0', dtype=torch.float32)
    arg4_1 = rand_strided((5000, ), (1, ), device='cuda:0', dtype=torch.float32)
    arg5_1 = rand_strided((70000, ), (1, ), device='cuda:0', dtype=torch.float32)
    return [arg0_1, arg1_1, arg2_1, arg3_1, arg4_1, arg5_1]


def benchmark_compiled_module(args, times=10, repeat=10):
    from torch._inductor.utils import print_performance
    fn = lambda: call(list(args))
    return print_performance(fn, times=times, repeat=repeat, device='cuda')


if __name__ == "__main__":
    from torch._inductor.wrapper_benchmark import compiled_module_main
    args = get_args()
    compiled_module_main('None', lambda times, repeat: benchmark_compiled_module(args, times=times, repeat=repeat))

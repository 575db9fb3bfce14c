"""A module in the form that Inductor writes, for `doctor` to read and compile."""

MODULE = """
import torch
from torch._inductor.async_compile import AsyncCompile

assert_size_stride = torch._C._dynamo.guards.assert_size_stride
empty_strided_cuda = torch._C._dynamo.guards._empty_strided_cuda
async_compile = AsyncCompile()

row_maximum = async_compile.triton('row_maximum', '''
import triton
import triton.language as tl

from torch._inductor.runtime import triton_helpers, triton_heuristics
from torch._inductor.runtime.triton_helpers import libdevice, math as tl_math
from torch._inductor.runtime.hints import AutotuneHint, ReductionHint, TileHint, DeviceProperties
triton_helpers.set_driver_to_gpu()

@triton_heuristics.persistent_reduction(
    size_hints={'x': 1024, 'r0_': 64},
    reduction_hint=ReductionHint.INNER,
    filename=__file__,
    triton_meta={
        'signature': {'in_ptr0': '*fp32', 'out_ptr0': '*fp32', 'xnumel': 'i32', 'r0_numel': 'i32',
            'XBLOCK': 'constexpr'},
        'device': DeviceProperties(type='cuda', index=0, multi_processor_count=132, cc=90, major=9,
            regs_per_multiprocessor=65536, max_threads_per_multi_processor=2048, warp_size=32),
        'constants': {},
        'configs': [{(0,): [['tt.divisibility', 16]], (1,): [['tt.divisibility', 16]]}],
    },
    inductor_meta={'grid_type': 'Grid1D', 'kernel_name': 'row_maximum', 'mutated_arg_names': [],
        'no_x_dim': False, 'num_load': 1, 'num_reduction': 1},
)
@triton.jit
def row_maximum(in_ptr0, out_ptr0, xnumel, r0_numel, XBLOCK : tl.constexpr):
    R0_BLOCK: tl.constexpr = 64
    xindex = tl.program_id(0) * XBLOCK + tl.arange(0, XBLOCK)[:, None]
    r0_index = tl.arange(0, R0_BLOCK)[None, :]
    tmp0 = tl.load(in_ptr0 + (r0_index + 64*xindex), xindex < xnumel, other=0.0)
    tmp1 = triton_helpers.max2(libdevice.tanh(tmp0), 1)[:, None]
    tl.store(out_ptr0 + xindex, tmp1, xindex < xnumel)
''', device_str='cuda')


def call(args):
    rows, = args
    assert_size_stride(rows, (1024, 64), (64, 1))
    maxima = empty_strided_cuda((1024, ), (1, ), torch.float32)
    row_maximum.run(rows, maxima, 1024, 64, stream=0)
    return (maxima, )


def get_args():
    from torch._dynamo.testing import rand_strided
    return [rand_strided((1024, 64), (64, 1), device='cuda:0', dtype=torch.float32)]
"""

"""Makes tests/inductor/older.py with PyTorch 2.10, on fake tensors and with no GPU:
python older_capture.py FILE"""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import torch
import torch.nn.functional as F
from torch._dynamo.device_interface import CudaInterface
from torch._inductor import scheduler
from torch._inductor.debug import DebugContext
from torch._inductor.decomposition import select_decomp_table
from torch._inductor.graph import GraphLowering
from torch._inductor.virtualized import V
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import ShapeEnv

H200 = SimpleNamespace(
    name="NVIDIA H200",
    major=9,
    minor=0,
    multi_processor_count=132,
    regs_per_multiprocessor=65536,
    max_threads_per_multi_processor=2048,
    max_threads_per_block=1024,
    warp_size=32,
)
torch.cuda.get_device_properties = CudaInterface.get_device_properties = lambda *_: H200
torch.cuda.get_device_capability = lambda *_: (9, 0)
CudaInterface.get_compute_capability = lambda *_: 90
torch.utils._triton.triton_hash_with_backend = lambda: "0" * 64
scheduler.has_triton = lambda: True


def model(x, y, table, a, b, series, tall, wide, columns, totals, rows, tokens):
    halved = torch._foreach_mul([a, b], 0.5)
    normed = F.layer_norm(x, (2048,)).softmax(-1)
    kinds = normed, y.amax(1), table[tokens], *halved, series.cumsum(0), tall.sum(0), tall.sum(1)
    # The order of a sum shows in each of these.
    rounded = (F.layer_norm(wide, (2048,)) * 30).round().to(torch.int8)
    return *kinds, rounded, columns.var(0), totals.index_add(0, tokens, rows)


with FakeTensorMode(shape_env=ShapeEnv(), static_shapes=True) as mode:
    shapes = [(300, 2048), (96, 200), (700, 64), (300,), (5000,), (300000,), (16400, 384)]
    inputs = [torch.empty(shape, device="cuda:0") for shape in [*shapes, (4096, 2048), (3000, 70)]]
    inputs += [torch.empty(n, 256, device="cuda:0", dtype=torch.float16) for n in (8, 512)]
    inputs.append(torch.empty(512, device="cuda:0", dtype=torch.int64))
    traced = make_fx(model, select_decomp_table())(*inputs)
    with V.set_fake_mode(mode):
        graph = GraphLowering(traced, inputs, mode.shape_env, is_inference=True)
        with V.set_graph_handler(graph), V.set_extern_kernel_nodes([]), DebugContext():
            graph.run(*inputs)
            code = graph.codegen()[0].value
Path(sys.argv[1]).write_text(re.sub(r"(?m)^# kernel path: .*\n", "", code))

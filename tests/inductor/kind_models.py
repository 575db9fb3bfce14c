"""Small models that make Inductor generate each kind of kernel. Each returns its function, its
inputs, and the options for torch.compile.

    python kind_models.py NAME FOLDER    on a GPU, writes its modules, as in tests/inductor/kinds
"""

import re
import sys
from pathlib import Path

import torch
import torch.nn.functional as F
import triton
import triton.language as tl
from torch._inductor.utils import run_and_get_code
from torch.nn.attention.flex_attention import create_block_mask, flex_attention
from triton.tools.tensor_descriptor import TensorDescriptor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"  # see tests/releases/no_gpu.py
TEMPLATES = {
    "max_autotune": True,
    "max_autotune_gemm_backends": "TRITON",
    "max_autotune_conv_backends": "TRITON",
    "test_configs.max_mm_configs": 2,
}


def floats(*shape, dtype=torch.float32, **more):
    return torch.randn(shape, dtype=dtype, device=DEVICE, **more)


def halves(*shape, **more):
    return floats(*shape, dtype=torch.bfloat16, **more)


def grids():
    def model(a, b, c, d, e, f):
        return a.t() + b, c.t() * d, e.permute(2, 1, 0) + f[:, 1:, 2:]

    inputs = [(96, 200), (200, 96), (4, 70000), (70000, 4), (24, 20, 40), (40, 21, 26)]
    options = {"triton.max_tiles": 3, "triton.prefer_nd_tiling": True}
    return model, [floats(*shape) for shape in inputs], options


def tall():
    def model(table, places, rows):
        return table.index_add_(0, places, rows)

    return (
        model,
        [floats(500, 32), torch.randint(500, (70000,), device=DEVICE), floats(70000, 32)],
        {},
    )


def slices():
    def model(big, row, x, y, z):
        z.mul_(2)
        gate, up = y.chunk(2, -1)
        return big[:100, 8:72].sin(), x + row[256:512], F.silu(gate) * up, F.pad(x[::2], (1, 3))

    inputs = [(1000, 1024), (1536,), (300, 256), (128, 384), (5000,)]
    return model, [floats(*shape) for shape in inputs], {}


def indexing():
    def model(table, tokens, cache, places, rows, logits, labels):
        cache[places] = rows
        return F.dropout(table[tokens + 2]), F.cross_entropy(logits, labels)

    tokens, labels = (torch.randint(n, (512,), device=DEVICE) for n in (698, 90))
    places = torch.randperm(400, device=DEVICE)[:300]
    inputs = [floats(700, 64), tokens, floats(400, 32), places, floats(300, 32), floats(512, 90)]
    return model, [*inputs, labels], {}


def mix_order():
    def model(x):
        return x.sum(0), x.sum(1)

    return model, [floats(16400, 384)], {}


def cooperative():
    def model(a, b):
        return a.square().sum(-1), b.amax()

    options = {"triton.cooperative_reductions": True, "triton.force_cooperative_reductions": True}
    return model, [floats(3, 1 << 20), floats(4000)], options


def split_scan():
    return (lambda x: x.cumsum(-1)), [floats(2, 300000)], {}


def foreach():
    def model(a, b):
        torch._foreach_add_(a, torch._foreach_mul(b, 0.1))
        return a

    return model, [[floats(n) for n in (300, 5000, 70000)] for _ in "ab"], {}


def combo(**options):
    def model(a, b, c, d, e, f):
        return a.sin(), b.cos(), c.sum(-1), d.amax(-1), e.sum(-1), f.amax(-1)

    inputs = [(9000,), (10000,), (100, 64), (700, 32), (300, 3000), (500, 2000)]
    options |= {"combo_kernels": True, "combo_kernel_allow_mixed_sizes": 2}
    return model, [floats(*shape) for shape in inputs], options


def combo_blocks():
    return combo(combo_kernel_per_subkernel_blocks=True)


def matmul():
    def model(a, b, c):
        return torch.relu(a @ b + c)

    options = TEMPLATES | {"benchmark_epilogue_fusion": False}
    return model, [halves(512, 256), halves(256, 384), halves(384)], options


def native_matmul():
    return torch.bmm, [halves(4, 128, 256), halves(4, 256, 64)], {"triton.native_matmul": True}


def tma_matmul():
    options = TEMPLATES | {
        "triton.enable_persistent_tma_matmul": True,
        "test_configs.autotune_choice_name_regex": "tma",
    }
    return torch.mm, [halves(512, 256), halves(256, 384)], options


def tma_pointwise():
    options = {"triton.use_tensor_descriptor": True, "assume_aligned_inputs": True}
    return (lambda x: x.sin()), [floats(1 << 16)], options


@triton.jit
def put(places, values, mask):
    tl.store(places, values, mask=mask)


@triton.autotune(
    [triton.Config({"BLOCK": 256, "EXACT": True}), triton.Config({"BLOCK": 1024, "EXACT": False})],
    key=["n"],
    reset_to_zero=["total"],
)
@triton.jit
def scaled(x, bias, y, total, n, step, factor, BLOCK: tl.constexpr, EXACT: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + i * step, mask=i < n, other=0) * factor
    if bias is not None:
        values += tl.load(bias)
    put(y + i, values, i < n)
    tl.atomic_add(total, tl.sum(tl.abs(values)))


@triton.jit
def doubled(source, target, ROWS: tl.constexpr):
    row = tl.program_id(0) * ROWS
    target.store([row, 0], source.load([row, 0]) * 2)


def user():
    def model(x):
        y, total, n = torch.empty_like(x), x.new_zeros(1), x.numel()
        scaled[lambda c: (triton.cdiv(n, c["BLOCK"]),)](x, None, y, total, n, 1, 1.5)
        return y, total

    return model, [floats(100000)], {}


def tma_host():
    def model(x):
        y = torch.empty_like(x)
        source, target = (TensorDescriptor.from_tensor(tensor, [32, 128]) for tensor in (x, y))
        doubled[(x.size(0) // 32,)](source, target, ROWS=32)
        return y

    return model, [halves(1024, 128)], {}


def flex():
    mask = create_block_mask(lambda b, h, q, k: q >= k, None, None, 512, 512, device=DEVICE)

    def model(q, k, v):
        return flex_attention(q, k, v, block_mask=mask)

    return model, [halves(2, 4, 512, 64, requires_grad=True) for _ in "qkv"], {}


def symbolic():
    def model(x, y):
        return x[:, 1:].softmax(-1), y + 1

    inputs = [floats(300, 501), floats(77)]
    for tensor in inputs:
        torch._dynamo.mark_dynamic(tensor, list(range(tensor.dim())))
    return model, inputs, {}


def data_dependent():
    torch._dynamo.config.capture_dynamic_output_shape_ops = True

    def model(x, scale):
        found = x.sin().gt(0).nonzero() * 3
        y = torch.cond(x.sum() > 0, lambda x: x.cos(), lambda x: x.exp(), [x])
        return found, y * scale

    return model, [floats(3000), torch.tensor(0.5)], {}


def pooled():
    def model(x, w):
        y, z = x.sin() @ w, x.cos() @ w
        return (y.relu() @ w) * z

    return model, [floats(200, 64), floats(64, 64)], {"memory_planning": True}


def block():
    def model(tokens, table, scale, inner, outer):
        x = table[tokens]
        q, k, v = (F.layer_norm(x, (256,), scale) @ inner).view(4, 64, 3, 256).unbind(2)
        x = x + (q @ k.transpose(1, 2)).softmax(-1) @ v
        return F.gelu(x) @ outer

    weights = [floats(*shape, requires_grad=True) for shape in [(256,), (256, 768), (256, 96)]]
    return model, [torch.arange(256, device=DEVICE).view(4, 64), floats(300, 256), *weights], {}


def fallback():
    def model(x):
        return torch.cummax(x.sin(), 0).values.cos(), torch.kthvalue(x + 1, 3).values * 2

    return model, [floats(200, 200)], {}


def branches():
    def model(x):
        return torch.cond(x.sum() > 0, lambda x: x.cos(), lambda x: x.exp(), [x]) * 2

    return model, [floats(3000)], {}


def many_axes():
    def model(a, b):
        return a.permute(3, 1, 0, 2)[1:] + b[:, 1:, 2:, 3:]

    options = {"triton.max_tiles": 4, "triton.prefer_nd_tiling": True}
    return model, [floats(20, 12, 30, 9), floats(8, 13, 22, 33)], options


def strict():
    return (lambda x: x.sum(-1)), [floats(512, 32768)], {"numerics": "strict"}


def batch_invariant():
    return (lambda x: x.square().sum(-1)), [floats(512, 8192)], {"batch_invariant": True}


def grouped():
    def model(x):
        groups = F.rms_norm(x, (4096,)).view(256, 32, 128)
        largest = groups.abs().amax(-1, keepdim=True)
        return groups / largest, largest

    return model, [floats(256, 4096)], {"triton.nested_reduction": True}


def tma_launcher():
    model, inputs, options = tma_pointwise()
    return model, inputs, options | {"triton.enable_host_side_tma": True}


def values_of(config):
    """One of Inductor's configs, as kscript names it."""
    values = {**config.kwargs, "num_warps": config.num_warps, "num_stages": config.num_stages}
    return {name: value if type(value) is int else repr(value) for name, value in values.items()}


def run(name, compiled=True):
    """The model's outputs, and the gradients of the inputs that want one."""
    torch.manual_seed(0)
    model, inputs, options = globals()[name]()
    outputs = (torch.compile(model, options=options) if compiled else model)(*inputs)
    wanting = [x for x in inputs if getattr(x, "requires_grad", False)]
    return outputs, torch.autograd.grad(outputs.float().sum(), wanting) if wanting else ()


def capture(name, folder):
    _, modules = run_and_get_code(run, name)
    for text, suffix in zip(modules, ["", "_backward"], strict=False):
        without_paths = re.sub(r"(?m)^# (kernel|Original) path: .*\n", "", text)
        Path(folder, f"{name}{suffix}.py").write_text(without_paths)


if __name__ == "__main__":
    capture(*sys.argv[1:])

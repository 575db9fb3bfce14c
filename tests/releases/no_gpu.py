"""Makes the real torch.compile generate, compile and launch CUDA kernels with no GPU.

Import it before compiling, and keep the model on the CPU. Inductor is told that each graph is on an
H100. Everything down to Triton's driver is real. That driver only lists the launches, in
`launches`, so the model's outputs are meaningless.
"""

import contextlib
import functools
import hashlib
from pathlib import Path
from types import SimpleNamespace

import torch
import torch.utils._triton
import triton
from torch._dynamo.device_interface import CudaInterface
from triton.backends.compiler import GPUTarget

launches = []
cubins = {}  # by the `code` of a launch
candidates = {}  # what Inductor's heuristics gave each kernel, by its key
CUDA = torch.device("cuda", 0)
GPU = SimpleNamespace(
    name="Some GPU",
    gcnArchName="Some GPU",
    major=9,
    minor=0,
    multi_processor_count=132,
    regs_per_multiprocessor=1 << 16,
    max_threads_per_multi_processor=2048,
    max_threads_per_block=1024,
    warp_size=32,
    total_memory=80 << 30,
    L2_cache_size=50 << 20,
    shared_memory_per_block=48 << 10,
    shared_memory_per_block_optin=227 << 10,
    shared_memory_per_multiprocessor=228 << 10,
)


def always(value):
    return lambda *args, **named: value


def accept(query, key, value):
    """FlexAttention refuses gradients on the CPU."""


def launcher(source, metadata):
    constants = {source.fn.arg_names[path[0]]: value for path, value in source.constants.items()}
    numbers = {name: value for name, value in constants.items() if type(value) is int}
    config = numbers | {"num_warps": metadata.num_warps, "num_stages": metadata.num_stages}

    def launch(x, y, z, stream, code, *rest):
        launches.append({"name": metadata.name, "grid": [x, y, z], "config": config, "code": code})

    return launch


def load_binary(name, cubin, shared, device):
    code = hashlib.sha256(cubin).hexdigest()
    cubins[code] = cubin
    return object(), code, 32, 0, 1024


def replace_the_gpu():
    driver = SimpleNamespace(
        get_current_target=always(GPUTarget("cuda", 90, 32)),
        get_current_device=always(0),
        get_benchmarker=always(None),
        is_active=always(True),
        launcher_cls=launcher,
        utils=SimpleNamespace(
            load_binary=load_binary,
            unload_module=always(None),
            get_device_properties=always({"max_shared_mem": GPU.shared_memory_per_block_optin}),
        ),
    )
    triton.runtime.driver.set_active(driver)
    for owner in (torch.cuda, CudaInterface, CudaInterface.Worker):
        owner.get_device_properties = always(GPU)
        owner.current_device = always(0)
        owner.set_device = owner.synchronize = always(None)
    torch.cuda.get_device_capability = always((9, 0))
    torch.cuda.is_bf16_supported = CudaInterface.is_bf16_supported = always(True)
    torch.cuda.is_current_stream_capturing = always(False)
    torch.cuda.get_device_name = always(GPU.name)
    torch.cuda._DeviceGuard = always(contextlib.nullcontext())
    CudaInterface.get_compute_capability = always(90)
    CudaInterface.exchange_device = CudaInterface.maybe_exchange_device = always(0)
    CudaInterface.get_raw_stream = torch._C._cuda_getCurrentRawStream = always(0)
    CudaInterface.raise_if_triton_unavailable = always(None)
    guards = torch._C._dynamo.guards
    guards._empty_strided_cuda = guards._empty_strided_cpu
    for feature in ("", "_stable_tma_api", "_tma_device", "_tensor_descriptor_host_tma"):
        setattr(torch.utils._triton, f"has_triton{feature}", always(True))
    torch.utils._triton.triton_hash_with_backend = always("0" * 64)


class TorchWithGpu:
    """Some releases choose candidates by whether there is a GPU."""

    cuda = SimpleNamespace(**vars(torch.cuda) | {"is_available": always(True)})

    def __getattr__(self, name):
        return getattr(torch, name)


def on_the_gpu(value):
    if isinstance(value, torch.device):
        return CUDA
    if not isinstance(value, torch.Tensor):
        return value
    return torch.empty_strided(value.shape, value.stride(), dtype=value.dtype, device=CUDA)


def compile_for_the_gpu(compile_graph, graph, inputs, **named):
    with torch._guards.detect_fake_mode(inputs):
        for part in graph.modules():
            for node in part.graph.nodes if hasattr(part, "graph") else ():
                node.args, node.kwargs = torch.fx.node.map_aggregate(
                    (node.args, node.kwargs), on_the_gpu
                )
                if "val" in node.meta:
                    node.meta["val"] = torch.utils._pytree.tree_map(on_the_gpu, node.meta["val"])
        inputs = [on_the_gpu(value) for value in inputs]
    graph.recompile()
    return compile_graph(graph, inputs, **named)


def prefer_the_last_config(autotuner, launcher, *args, **named):
    """So that the config in use is not simply the first."""
    return -autotuner.launchers.index(launcher) if launcher in autotuner.launchers else 1


def key_of(autotuner, function):
    """A template that is defined in its module has no file, and goes by its name."""
    if autotuner.filename:
        return Path(autotuner.filename).stem
    if "async_compile" in function.__globals__:
        return function.__name__
    return Path(function.__code__.co_filename).stem


def noting_candidates(make):
    def __init__(autotuner, function, *args, **named):
        make(autotuner, function, *args, **named)
        candidates[key_of(autotuner, function.fn)] = [
            {name: value for name, value in config.kwargs.items() if name in function.arg_names}
            | {"num_warps": config.num_warps, "num_stages": config.num_stages}
            for config in autotuner.configs
        ]

    return __init__


def replace_the_timers():
    from torch._dynamo import testing
    from torch._inductor import (
        compile_fx,
        config,
        inductor_prims,
        scheduler,
        select_algorithm,
        utils,
    )
    from torch._inductor.runtime import triton_helpers, triton_heuristics
    from torch.nn.attention import flex_attention

    flex_attention._validate_device = accept
    # Indexing a fake tensor would start CUDA, before PyTorch 2.10.
    inductor_prims.lookup_seed.prim_meta_impl = lambda seeds, index: seeds.new_empty(())
    config.compile_threads = 1
    config.use_static_cuda_launcher = False
    config.max_autotune_gemm_backends = "TRITON"
    torch._functorch.config.enable_autograd_cache = False
    scheduler.has_triton = utils.is_big_gpu = always(True)
    triton_helpers.set_driver_to_gpu = always(None)
    triton_heuristics.torch = TorchWithGpu()
    autotuner = triton_heuristics.CachingAutotuner
    autotuner.bench = prefer_the_last_config
    autotuner.__init__ = noting_candidates(autotuner.__init__)
    selector = select_algorithm.AlgorithmSelectorCache
    selector.make_precompile_fn = always(always({}))
    selector.lookup = lambda self, choices, *_, **__: {c: 1.0 + i for i, c in enumerate(choices)}
    testing.rand_strided = lambda size, stride, dtype, **_: torch.empty_strided(
        size, stride, dtype=dtype
    )
    inner = functools.partial(compile_for_the_gpu, compile_fx.compile_fx_inner)
    compile_fx.compile_fx = functools.partial(compile_fx.compile_fx, inner_compile=inner)


replace_the_gpu()
replace_the_timers()

"""The releases of PyTorch that kscript knows, and what their kernels' decorators are given.

docs/development.md says how to add the next release.
"""

import functools
import importlib.machinery
import runpy
import sys
from pathlib import Path

KNOWN = ("2.9", "2.10", "2.11", "2.12", "2.13", "2.14", "2.15", "2.16")
RANGE = f"kscript knows PyTorch {KNOWN[0]} to {KNOWN[-1]}"

# A name that is not below may restrict a kernel's configs in a way that kscript cannot see. So such
# a kernel is only given Inductor's own candidates.
DECORATOR_ARGUMENTS = """
    config configs custom_kernel filename inductor_meta min_elem_per_thread num_buffers_warp_spec
    num_consumer_groups num_stages num_warps reduction_hint size_hints tile_hint triton_meta
"""

# The compiler gets these through Inductor's own code.
TRITON_META = """
    backend_options configs constants device disable_ftz enable_fp_fusion kpack
    launch_cooperative_grid launch_pdl matrix_instr_nonkdim native_matmul reset_to_zero
    restore_value signature waves_per_eu
"""

# These restrict the configs or shape the launch, and the adapters read them.
READ_META = """
    RSPLIT_SIZE batch_invariant combo_grid_meta declared_constexpr_names deterministic
    dynamic_scale_rblock extra_launcher_args fixed_grid grid_type host_tma_descriptor_args
    min_rblock min_split_scan_rblock min_xblock mix_order_reduction_allow_multi_stages
    mutated_arg_names precomputed_grids rank strict_reduction_rblock strict_sum_rblock
    tma_min_block_sizes uses_device_tma
"""

# These only steer Inductor's heuristics, caches and reports.
HARMLESS_META = """
    add_persistent_rblock are_deterministic_algorithms_enabled assert_indirect_indexing
    asserts_need_real_inputs atomic_add_found autotune_hints autotune_local_cache autotune_pointwise
    autotune_remote_cache backend_hash bundled_autotune_remote_cache config_args
    coordinate_descent_check_all_directions coordinate_descent_search_radius
    coordinate_descent_tuning dynamic_disable_pipelining force_disable_caches
    force_filter_reduction_configs has_loadstore_with_contiguous_rdim incremental_autotune
    incremental_autotune_max_dispatches incremental_autotune_reduction is_fbcode kernel_flop
    kernel_name kernel_num_gb max_autotune max_autotune_pointwise max_autotune_reduction
    max_persistent_rblock native_matmul_persistent_rblock no_x_dim num_load num_reduction num_store
    optimize_mem persistent_reduction profile_bandwidth profile_bandwidth_output
    profile_bandwidth_regex profile_bandwidth_with_do_bench_using_profiling
    sm100_outer_reduction_r0_block_8 spill_threshold store_cubin tiling_scores
    use_fast_triton_launcher uses_tma
"""

KNOWN_NAMES = {
    "decorator": frozenset(DECORATOR_ARGUMENTS.split()),
    "triton_meta": frozenset(TRITON_META.split()),
    "inductor_meta": frozenset((READ_META + HARMLESS_META).split()),
}


@functools.cache
def torch_folder() -> Path:
    """Finds the installed PyTorch, whether or not the stand-in has taken its name."""
    finders = (finder for finder in sys.meta_path if not hasattr(finder, "is_stand_in"))
    for finder in finders:
        spec: importlib.machinery.ModuleSpec | None = finder.find_spec("torch", None)
        if spec and spec.origin:
            return Path(spec.origin).parent
    raise ImportError(f"{sys.executable} has no PyTorch; set KSCRIPT_PYTHON to one that has")


@functools.cache
def torch_version() -> str:
    return str(runpy.run_path(str(torch_folder() / "version.py"))["__version__"])


def warnings() -> list[str]:
    if ".".join(torch_version().split(".")[:2]) in KNOWN:
        return []
    return [
        f"PyTorch {torch_version()} is installed, and {RANGE}. It is tried all the same, and a "
        "kernel with anything unknown in it is only given Inductor's own candidates"
    ]

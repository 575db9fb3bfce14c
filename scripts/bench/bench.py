"""Times kscript and its peers side by side on this GPU. docs/benchmarks.md gives the method."""

import argparse
import os
import tempfile
from pathlib import Path

from cuda_sources import cublaslt, cutlass, layernorm, sgemm
from exporting import export
from flux import flux
from gating import gate
from harness import ROOT
from inputs import Inputs
from libraries import fastops, fla
from metrics import energy
from models import in_model, quicker
from observing import counters, trace
from optimizing import no_gain, optimize, settings
from profiling import dispatch, graph, ray, store
from reporting import bandwidth, coverage
from sweeping import against, faults, full, inductor, rmsnorm, spin, truth
from tuning import tune

ON_INDUCTOR = (inductor, truth, full, tune, bandwidth, coverage, gate, graph, against)
ON_MODELS = (quicker, in_model)
ON_THEIR_OWN = (rmsnorm, spin, faults, export, dispatch, store, ray, flux, trace, counters, energy)
ON_LIBRARIES = (fla, fastops)
ON_PROGRAMS = (optimize, settings, no_gain)
ON_CUDA = (sgemm, layernorm, cutlass, cublaslt)
ALL = (*ON_THEIR_OWN, *ON_LIBRARIES, *ON_PROGRAMS, *ON_CUDA, *ON_INDUCTOR, *ON_MODELS)
PARTS = {part.__name__: part for part in ALL}


def main() -> None:
    shared = Path(os.environ.get("KSCRIPT_SHARED", ROOT.parent / "shared")).resolve()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--inductor", type=Path, help="a TORCHINDUCTOR_CACHE_DIR to work on")
    parser.add_argument("--earlier", type=Path, help="another build of kscript, to compare with")
    parser.add_argument("--sources", type=Path, help="a folder with SGEMM_CUDA and llm.c in it")
    options = parser.parse_args()
    for name in set(options.parts) - set(PARTS):
        parser.error(f"there is no part '{name}'")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs(Path(scratch), options.inductor, shared, options.earlier, options.sources)
        print(f"{inputs.gpu_name()}, {len(os.sched_getaffinity(0))} CPU cores", flush=True)
        for name in options.parts or PARTS:
            needs_inductor = PARTS[name] in (*ON_INDUCTOR, *ON_MODELS)
            if needs_inductor and not (inputs.given or inputs.samples.is_dir()):
                print(f"{name}: skipped; give --inductor FOLDER")
            else:
                PARTS[name](inputs)
            print(end="", flush=True)


if __name__ == "__main__":
    try:
        main()
    except RuntimeError as error:
        raise SystemExit(f"bench: {error}") from None

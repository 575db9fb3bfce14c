"""Plays a run of tests/inductor/kinds/indexing.py: script.py STATUS [repeats]"""

import os
import sys
from pathlib import Path

from torch import Tensor
from torch._inductor.output_code import CompiledFxGraph
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

scatter = CachingAutotuner(
    "triton_poi_fused_index_put_0",
    ["in_ptr0", "in_ptr1", "out_ptr0", "ynumel", "xnumel"],
    {"XBLOCK": 16, "YBLOCK": 8},
    1,
)
gather = CachingAutotuner(
    "triton_poi_fused_add_index_native_dropout_1",
    ["in_out_ptr0", "in_ptr0", "in_ptr1", "in_ptr2", "load_seed_offset", "ynumel", "xnumel"],
    {"XBLOCK": 32, "YBLOCK": 4},
    2,
)


def call(_):
    places = [i // 2 if "repeats" in sys.argv else 399 - i for i in range(300)]
    scatter.run(Tensor(places), None, None, 300, 32, stream=0)
    gather.run(None, Tensor([5]), Tensor(i % 7 for i in range(512)), None, 0, 512, 64, stream=0)


module = Path(__file__).parents[2] / "inductor/kinds/indexing.py"
graph = CompiledFxGraph(module.read_text(), call)
for _ in range(2):
    graph([])
print("cache:", os.environ.get("TORCHINDUCTOR_CACHE_DIR"))
print("to stderr", file=sys.stderr)
sys.exit(int(sys.argv[1]))

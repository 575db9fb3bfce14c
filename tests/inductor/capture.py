"""Makes the Inductor output in tests/inductor/cache, on a GPU: python capture.py FOLDER"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

os.environ["TORCHINDUCTOR_CACHE_DIR"] = scratch = tempfile.mkdtemp()
os.environ["TORCHINDUCTOR_BENCHMARK_KERNEL"] = "1"

import torch  # noqa: E402


def model(tokens, table, weight, total):
    x = torch.nn.functional.embedding(tokens, table)
    for _ in range(2):
        x = torch.relu(x @ weight)
    wide = torch.cat([x.sin(), (x @ weight).softmax(-1)], -1)
    total.add_(wide.float().view(64, -1).square().sum(-1))
    return wide, x.float().flatten().cumsum(0)


def main(target):
    with torch.device("cuda"):
        table, weight = (torch.randn(n, 128, dtype=torch.bfloat16) for n in (300, 128))
        torch.compile(model)(torch.randint(300, (1024,)), table, weight, torch.zeros(64))
    for path in Path(scratch).glob("??/*"):
        copy = Path(target, path.parent.name, path.name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(path.read_text().replace(scratch, "cache"))
    shutil.rmtree(scratch)


main(sys.argv[1])

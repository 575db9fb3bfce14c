"""Makes the Inductor output in tests/inductor/cache, on a GPU: python capture.py FOLDER"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

os.environ["TORCHINDUCTOR_CACHE_DIR"] = scratch = tempfile.mkdtemp()
os.environ["TORCHINDUCTOR_BENCHMARK_KERNEL"] = "1"

import torch  # noqa: E402
from model import inputs, model  # noqa: E402


def main(target):
    torch.compile(model)(*inputs())
    for path in Path(scratch).glob("??/*"):
        copy = Path(target, path.parent.name, path.name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(path.read_text().replace(scratch, "cache"))
    shutil.rmtree(scratch)


main(sys.argv[1])

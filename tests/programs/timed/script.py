"""Keeps the GPU busy as it is told: script.py KSCRIPT LOG EXPRESSION

The expression gives a count of launches and the microseconds of each. It can use `picked`,
Inductor's `config`, and `run`, which counts from 0. LOG gets a letter for each run.
"""

import subprocess
import sys
from pathlib import Path

import torch
from torch._inductor import config

program, log, expression = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
earlier = log.read_text() if log.exists() else ""
log.write_text(earlier + ("p" if torch.picked else "-"))
print("the script's own output")
count, us = eval(expression, {"picked": torch.picked, "config": config, "run": len(earlier)})
code = f"""
local kernel = ks.compile(io.open("tests/modules/cases.cu"):read("a")):kernel("pause_for")
if {count} > 0 then ks.buffer("u8", {{ 4096 }}):upload(("x"):rep(4096)) end
for i = 1, {count} do
  kernel:launch({{ grid = 1, block = 1, args = {{ ks.i64({round(1000 * us)}) }} }})
  if {str("idle" in sys.argv).lower()} then ks.synchronize() require("luv").sleep(20) end
end
ks.synchronize()"""
subprocess.run([program, "-e", code], check=True)

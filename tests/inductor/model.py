"""The model behind tests/inductor/cache."""

import torch


def model(tokens, table, weight, total):
    x = torch.nn.functional.embedding(tokens, table)
    for _ in range(2):
        x = torch.relu(x @ weight)
    wide = torch.cat([x.sin(), (x @ weight).softmax(-1)], -1)
    total.add_(wide.float().view(64, -1).square().sum(-1))
    return wide, x.float().flatten().cumsum(0)


def inputs():
    torch.manual_seed(0)
    with torch.device("cuda"):
        table, weight = (torch.randn(n, 128, dtype=torch.bfloat16) for n in (300, 128))
        return torch.randint(300, (1024,)), table, weight, torch.zeros(64)

"""Trains the first two stages of a ConvNeXt on random images, under torch.compile and autocast."""

import importlib

import torch

STEPS = 40

convnext = importlib.import_module("torchvision.models.convnext")
torch.manual_seed(0)
stages = [convnext.CNBlockConfig(96, 192, 1), convnext.CNBlockConfig(192, None, 1)]
model = torch.compile(convnext.ConvNeXt(stages).cuda())
images = torch.randn(128, 3, 224, 224, device="cuda")
labels = torch.randint(1000, (128,), device="cuda")
for _ in range(STEPS):
    with torch.autocast("cuda", torch.bfloat16):
        loss = torch.nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    model.zero_grad()
torch.cuda.synchronize()

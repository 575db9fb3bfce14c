"""Times FLUX.1-dev making an image, through diffusers, in bf16 under torch.compile."""

import argparse
import runpy
import statistics
from collections.abc import Callable, Sequence
from typing import Any

import torch
from diffusers import (
    AutoencoderKL,
    FlowMatchEulerDiscreteScheduler,
    FluxPipeline,
    FluxTransformer2DModel,
)

WARM_UPS = 2
PROMPT = "A lighthouse on a basalt cliff at dusk, photographed from the sea"
MODES = ("default", "reduce-overhead", "max-autotune", "max-autotune-no-cudagraphs")
LATENT_PATCH = 16  # pixels


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--model", default="black-forest-labs/FLUX.1-dev", help="an id on the Hub, or a folder")
    add("--height", type=count, default=1024, help="pixels")
    add("--width", type=count, default=1024, help="pixels")
    add("--steps", type=count, default=28, help="of denoising, in each run")
    add("--sequence-length", type=count, default=512, help="the prompt's tokens")
    add("--iterations", type=count, default=3, help=f"runs to time, after {WARM_UPS} warm-ups")
    add("--seed", type=int, default=0, help="for the noise, and for random weights")
    add("--mode", choices=MODES, default="default", help="torch.compile's")
    add("--random-weights", action="store_true", help="download nothing, and encode no prompt")
    add("--depth", type=count, nargs=2, default=[2, 2], metavar=("DUAL", "SINGLE"),
        help="the transformer's blocks, with random weights; FLUX.1 has 19 and 38")  # fmt: skip
    add("--vae-depth", type=count, default=2, help="likewise, its decoder's layers_per_block")
    add("--eager-vae", action="store_true", help="compile only the transformer")
    add("--picks", metavar="FILE", help="a file from kscript export, to import first")
    options = parser.parse_args(arguments)
    if options.height % LATENT_PATCH or options.width % LATENT_PATCH:
        parser.error(f"--height and --width must be multiples of {LATENT_PATCH}")
    return options


def with_random_weights(options: argparse.Namespace, device: str) -> tuple[Any, dict[str, Any]]:
    """The pipeline without its text encoders, and what they would have given it."""
    torch.manual_seed(options.seed)
    with torch.device(device):
        dual, single = options.depth
        transformer = FluxTransformer2DModel(
            num_layers=dual, num_single_layers=single, guidance_embeds=True
        )
        vae = AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * 4,
            up_block_types=("UpDecoderBlock2D",) * 4,
            block_out_channels=(128, 256, 512, 512),
            layers_per_block=options.vae_depth,
            latent_channels=16,
            scaling_factor=0.3611,
            shift_factor=0.1159,
            use_quant_conv=False,
            use_post_quant_conv=False,
        )
        sizes = transformer.config
        tokens = torch.randn(1, options.sequence_length, sizes.joint_attention_dim).bfloat16()
        pooled = torch.randn(1, sizes.pooled_projection_dim).bfloat16()
    pipeline = FluxPipeline(
        scheduler=FlowMatchEulerDiscreteScheduler(shift=3.0, use_dynamic_shifting=True),
        vae=vae.bfloat16().eval(),
        transformer=transformer.bfloat16().eval(),
        **dict.fromkeys(("text_encoder", "tokenizer", "text_encoder_2", "tokenizer_2")),
    )
    return pipeline, {"prompt_embeds": tokens, "pooled_prompt_embeds": pooled}


def with_real_weights(options: argparse.Namespace, device: str) -> tuple[Any, dict[str, Any]]:
    try:
        pipeline = FluxPipeline.from_pretrained(options.model, torch_dtype=torch.bfloat16)
    except (OSError, ValueError) as error:
        raise SystemExit(
            f"cannot load {options.model}: {error}\n"
            "FLUX.1-dev needs its licence accepted on the Hub, and `hf auth login`."
            " --random-weights needs neither."
        ) from None
    return pipeline.to(device), {"prompt": PROMPT}


def prepare(options: argparse.Namespace, device: str = "cuda") -> Callable[..., Any]:
    """Returns a function that makes one image, or with "latent" stops short of decoding it."""
    if options.picks:
        runpy.run_path(options.picks)
    build = with_random_weights if options.random_weights else with_real_weights
    pipeline, prompt = build(options, device)
    pipeline.set_progress_bar_config(disable=True)
    pipeline.transformer.compile(mode=options.mode, fullgraph=True)
    if not options.eager_vae:
        pipeline.vae.to(memory_format=torch.channels_last)  # eager group norms would copy it back
        pipeline.vae.decoder.compile(mode=options.mode, fullgraph=True)

    def generate(output_type: str = "pt") -> Any:
        return pipeline(
            **prompt,
            height=options.height,
            width=options.width,
            num_inference_steps=options.steps,
            max_sequence_length=options.sequence_length,
            generator=torch.Generator(device).manual_seed(options.seed),
            output_type=output_type,
        ).images

    return generate


def seconds(run: Callable[[], Any]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    run()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000


def main() -> None:
    options = parse()
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch sees no GPU")
    generate = prepare(options)
    for _ in range(WARM_UPS):
        seconds(generate)
    with torch.cuda.profiler.profile():  # kscript trace counts only this
        mean = statistics.fmean(seconds(generate) for _ in range(options.iterations))
    print(
        f"{mean:.4f} s a run (the mean of {options.iterations}, with decoding),"
        f" {options.steps / mean:.2f} steps/s, on {torch.cuda.get_device_name()}"
    )


if __name__ == "__main__":
    main()

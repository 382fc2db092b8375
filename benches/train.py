#!/usr/bin/env python3
"""Times a training step of the default model, or one like the paper's, in lacuna-export and in PyTorch, on Linux.

Both start from the same weights and take the same batches at the same precision. Their losses are
compared, so that a faster time cannot come from doing less. It needs `torch` and `safetensors`.
"""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import torch  # type: ignore[import-not-found, unused-ignore]
from paper import Paper
from safetensors import safe_open  # type: ignore[import-not-found, unused-ignore]
from safetensors.torch import load_file  # type: ignore[import-not-found, unused-ignore]
from torch import Tensor
from torch.nn import functional  # type: ignore[import-not-found, unused-ignore]

MODELS = Path(__file__).resolve().parent.parent / "models"
UNTIMED_STEPS = 2
LEARNING_RATE = 1e-4
WEIGHT_DECAY = 0.05
EMBEDDINGS = "model.embeddings.tok_embeddings"
HIDDEN, PLAIN, SHIFTED = range(3)
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4

Json = dict[str, Any]


class Step(NamedTuple):
    loss: float
    tokens: int
    seconds: float
    cpu_seconds: float


@dataclass
class Passage:
    """A context, and the states of its gaps in one sequence, as in src/blm/packing.rs."""

    context: list[int]
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    shifted: list[int] = field(default_factory=list)
    # For each run of tokens: its span, the span of earlier tokens that it sees, and its mask.
    runs: list[tuple[slice, slice, int]] = field(default_factory=list)

    def add(self, cells: list[int], mask: int) -> list[int]:
        """Adds a gap that ends in a blank, and returns that blank's three readings."""
        base, words = len(self.tokens), len(cells) - 1
        for run, shared in ((cells, 0), (cells[-1:] * 2, words)):
            start, length = len(self.tokens), shared + len(run)
            self.tokens += run
            self.positions += range(mask + shared, mask + length)
            self.shifted += range(mask + shared - length + 1, mask + 1)
            self.runs.append((slice(start, start + len(run)), slice(base, base + shared), mask))
        return [base + words, base + words + 1, base + words + 2]


class Layout:
    """Sequences lie flat for the large products, and are padded for attention alone."""

    def __init__(self, lengths: list[int]) -> None:
        self.longest = max(lengths)
        self.real = torch.arange(self.longest) < torch.tensor(lengths)[:, None]
        self.places = self.real.flatten().nonzero()[:, 0]

    def pad(self, flat: Tensor) -> Tensor:
        padded = flat.new_zeros(self.real.numel(), *flat.shape[1:])
        return padded.index_copy_(0, self.places, flat).unflatten(0, self.real.shape)

    def heads(self, flat: Tensor) -> Tensor:
        """[T, H, d] to [N, H, L, d]."""
        return self.pad(flat).transpose(1, 2)

    def flat(self, heads: Tensor) -> Tensor:
        """[N, H, L, d] to [T, H * d]."""
        return heads.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, self.places)


class Adapter:
    """The model of export/src/models/adapter.rs, for the left-to-right order."""

    def __init__(self, header: Json, checkpoint: Path, dtype: torch.dtype) -> None:
        encoder = header["architecture"]["adapter"]["encoder"]
        self.blank: int = header["specials"]["blank"]
        self.config: Json = json.loads(cached(encoder, "config.json").read_text())
        weights = load_file(cached(encoder, "model.safetensors"))
        self.embeddings = weights[f"{EMBEDDINGS}.weight"].clone()
        self.frozen = {
            name.removesuffix(".weight"): tensor.to(dtype if tensor.dim() == 2 else torch.float32, copy=True)
            for name, tensor in weights.items()
        }
        self.trained = {name: tensor.float().requires_grad_() for name, tensor in load_file(checkpoint).items()}
        self.layers: int = self.config["num_hidden_layers"]
        self.head_size: int = self.config["hidden_size"] // self.config["num_attention_heads"]
        self.reach: int = self.config["local_attention"] // 2

    def loss(self, batch: Json) -> Tensor:
        passages: list[Passage] = []
        readings, offset = [], 0
        for example in batch["examples"]:
            canvas, [[start, end]] = example["canvas"], example["gaps"]
            context = [*canvas[:start], self.blank, *canvas[end:]]
            if not passages or passages[-1].context != context:
                offset += len(passages[-1].tokens) if passages else 0
                passages.append(Passage(context))
            readings.append([offset + index for index in passages[-1].add(canvas[start:end], start)])
        vectors = self.read_gaps(passages)[torch.tensor(readings)]  # [B, 3, D]
        actions = [example["actions"][0] for example in batch["examples"]]
        words, sides = (torch.tensor([action[key] for action in actions]) for key in ("word", "sides"))

        def dense(name: str, x: Tensor) -> Tensor:
            return functional.linear(x, self.trained[f"{name}.weight"], self.trained[f"{name}.bias"])

        side_scores = dense("sides.output", functional.gelu(dense("sides.hidden", vectors.flatten(1))))
        answering = vectors[torch.arange(len(sides)), sides]
        hidden = self.norm("head.norm", functional.gelu(self.linear("head.dense", answering, True)))
        word_scores = self.linear(EMBEDDINGS, hidden, False) + self.frozen["decoder.bias"]
        losses = functional.cross_entropy(word_scores, words, reduction="none")
        losses = losses + functional.cross_entropy(side_scores[:, :-1], sides, reduction="none")
        return losses @ torch.tensor([example["weight"] for example in batch["examples"]]) / batch["tokens"]

    def read_contexts(self, passages: list[Passage], layout: Layout) -> list[tuple[Tensor, Tensor]]:
        turns = self.rotations([index for passage in passages for index in range(len(passage.context))])
        places, real = torch.arange(layout.longest), layout.real[:, None, None]
        # Padding attends to itself, so that no row of the mask is empty.
        near = ((places[:, None] - places).abs() <= self.reach) & real | (places[:, None] == places)
        x, caches = self.embed([token for passage in passages for token in passage.context]), []
        for layer in range(self.layers):
            wide = self.is_global(layer)
            queries, keys, values = self.project(layer, x, False)
            caches.append((layout.heads(turn(keys, turns[wide])), layout.heads(values)))
            if layer + 1 < self.layers:
                queries = layout.heads(turn(queries, turns[wide]))
                mixed = functional.scaled_dot_product_attention(queries, *caches[-1], real if wide else near)
                x = self.finish_layer(layer, x, layout.flat(mixed), False)
        return caches

    def read_gaps(self, passages: list[Passage]) -> Tensor:
        contexts = Layout([len(passage.context) for passage in passages])
        with torch.no_grad():
            caches = self.read_contexts(passages, contexts)
        layout = Layout([len(passage.tokens) for passage in passages])
        positions = [index for passage in passages for index in passage.positions]
        shifted = [index for passage in passages for index in passage.shifted]
        is_shifted, masks = self.sight(passages, layout, contexts.longest, positions, shifted)
        plain_turns, shifted_turns = self.rotations(positions), self.rotations(shifted)
        x = self.embed([token for passage in passages for token in passage.tokens])
        for layer, (past_keys, past_values) in enumerate(caches):
            wide = self.is_global(layer)
            queries, keys, values = self.project(layer, x, True)
            queries = queries * self.head_size**-0.5
            keys = torch.cat([past_keys, layout.heads(turn(keys, plain_turns[wide]))], 2).mT
            left, right = (layout.heads(turn(queries, turns[wide])) @ keys for turns in (plain_turns, shifted_turns))
            attention = (right.where(is_shifted, left) + masks[wide]).softmax(-1)
            mixed = attention @ torch.cat([past_values, layout.heads(values)], 2)
            x = self.finish_layer(layer, x, layout.flat(mixed), True)
        return self.norm("model.final_norm", x)

    def sight(
        self, passages: list[Passage], layout: Layout, past: int, positions: list[int], shifted: list[int]
    ) -> tuple[Tensor, list[Tensor]]:
        """Which keys each token sees from its shifted position, and the local and global masks."""
        views = torch.full((len(passages), layout.longest, past + layout.longest), HIDDEN)
        for view, passage in zip(views, passages):
            for tokens, shared, mask in passage.runs:
                view[tokens, :mask] = PLAIN
                view[tokens, mask + 1 : len(passage.context)] = SHIFTED
                view[tokens, past:][:, shared] = PLAIN
                view[tokens, past:][:, tokens] = PLAIN
        own, moved = layout.pad(torch.tensor(positions)), layout.pad(torch.tensor(shifted))
        keys = torch.cat([torch.arange(past).expand(len(passages), -1), own], 1)
        distances = moved[..., None].where(views == SHIFTED, own[..., None]) - keys[:, None]
        hidden = [(views == HIDDEN) | (distances.abs() > self.reach), views == HIDDEN]
        return (views == SHIFTED)[:, None], [mask[:, None] * -1e9 for mask in hidden]

    def is_global(self, layer: int) -> bool:
        return bool(layer % self.config["global_attn_every_n_layers"] == 0)

    def embed(self, tokens: list[int]) -> Tensor:
        return self.norm("model.embeddings.norm", self.embeddings[torch.tensor(tokens)])

    def project(self, layer: int, x: Tensor, adapted: bool) -> Tensor:
        x = self.norm(f"model.layers.{layer}.attn_norm", x) if layer else x
        x = self.linear(f"model.layers.{layer}.attn.Wqkv", x, adapted)
        return x.view(len(x), 3, -1, self.head_size).unbind(1)

    def finish_layer(self, layer: int, x: Tensor, mixed: Tensor, adapted: bool) -> Tensor:
        name = f"model.layers.{layer}"
        x = x + self.linear(f"{name}.attn.Wo", mixed, adapted)
        inputs, gates = self.linear(f"{name}.mlp.Wi", self.norm(f"{name}.mlp_norm", x), adapted).chunk(2, -1)
        return x + self.linear(f"{name}.mlp.Wo", functional.gelu(inputs) * gates, adapted)

    def linear(self, name: str, x: Tensor, adapted: bool) -> Tensor:
        weight = self.frozen[name]
        x = x.to(weight.dtype)
        y = functional.linear(x, weight)
        if adapted and f"{name}.down" in self.trained:
            down, up = (self.trained[f"{name}.{part}"].to(weight.dtype).T for part in ("down", "up"))
            y = y.addmm(x @ down, up)
        return y.float()

    def norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self.frozen[name], eps=self.config["norm_eps"])

    def rotations(self, positions: list[int]) -> list[tuple[Tensor, Tensor]]:
        """The cosines and sines of local and of global layers."""
        exponents = -torch.arange(0, self.head_size, 2) / self.head_size
        thetas = [self.config[f"{scope}_rope_theta"] for scope in ("local", "global")]
        angles = [torch.tensor(positions)[:, None, None] * theta**exponents for theta in thetas]
        return [(torch.cat([a.cos(), a.cos()], -1), torch.cat([-a.sin(), a.sin()], -1)) for a in angles]


def turn(x: Tensor, rotation: tuple[Tensor, Tensor]) -> Tensor:
    return (x * rotation[0]).addcmul(x.roll(x.shape[-1] // 2, -1), rotation[1])


def cached(encoder: Json, name: str) -> Path:
    """A file of the encoder, where the trainer found or put it."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    hub = os.environ.get("HF_HUB_CACHE") or Path(os.environ.get("HF_HOME") or caches / "huggingface") / "hub"
    folder = Path(hub) / f"models--{encoder['name'].replace('/', '--')}"
    places = [folder / "blobs" / encoder["files"][name]["sha256"], *folder.glob(f"snapshots/*/{name}")]
    return Path(next(path for path in places if path.exists()))


def run_lacuna(args: argparse.Namespace, folder: Path) -> tuple[list[Step], list[Json]]:
    given = args.recipe.read_text()
    training = {
        "steps": UNTIMED_STEPS + args.steps,
        "batch": tomllib.loads(given)["training"]["batch"],
        "learning_rate": LEARNING_RATE,
        "weight_decay": WEIGHT_DECAY,
        "bfloat16": args.precision == "bf16",
        "start_from": str(args.checkpoint.resolve()),
        "validation_batches": 1,
    }
    lines = [given.split("[data]")[0], "[data]", f"train = {json.dumps(str(args.corpus.resolve()))}"]
    lines += ["[training]", *(f"{key} = {json.dumps(value)}" for key, value in training.items())]
    recipe, batches = folder / "recipe.toml", folder / "batches.jsonl"
    recipe.write_text("\n".join(lines))
    flags = [f"--output={folder}", f"--log-batches={batches}", "--device=cpu", f"--threads={args.threads}"]
    if subprocess.run([args.trainer, "train", str(recipe), *flags], stdout=sys.stderr, check=False).returncode:
        sys.exit(f"{args.trainer} failed")
    records = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    steps = [Step(*(record[key] for key in Step._fields)) for record in records if "loss" in record]
    return steps, [json.loads(line) for line in batches.read_text().splitlines()]


def run_pytorch(args: argparse.Namespace, batches: list[Json]) -> list[Step]:
    torch.set_num_threads(args.threads)
    # The trainer has glibc keep freed memory, so PyTorch gets the same help.
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
    with safe_open(args.checkpoint, "pt") as file:
        header = json.loads(file.metadata()["lacuna"])
    kind: type[Adapter | Paper] = Paper if "paper" in header["architecture"] else Adapter
    model = kind(header, args.checkpoint, torch.bfloat16 if args.precision == "bf16" else torch.float32)
    trained = list(model.trained.values())
    groups = [
        {"params": [tensor for tensor in trained if tensor.dim() > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [tensor for tensor in trained if tensor.dim() == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda done: 1 - done / len(batches))
    steps = []
    for batch in batches:
        wall, cpu = time.perf_counter(), time.process_time()
        optimiser.zero_grad()
        loss = model.loss(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        schedule.step()
        steps.append(Step(loss.item(), batch["tokens"], time.perf_counter() - wall, time.process_time() - cpu))
    return steps


def main() -> None:
    native = "bf16" if "avx512_bf16" in Path("/proc/cpuinfo").read_text() else "fp32"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trainer", help="the lacuna-export program")
    parser.add_argument("corpus", type=Path, help="a paragraph on each line, such as a run's train.txt")
    parser.add_argument("--recipe", type=Path, default=MODELS / "lacuna-en.toml", help="for the model and the batch")
    parser.add_argument("--checkpoint", type=Path, default=MODELS / "lacuna-en.safetensors", help="of that recipe")
    parser.add_argument("--steps", type=int, default=20, help="steps to time")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--precision", choices=["bf16", "fp32"], default=native, help="of the large products")
    args = parser.parse_args()
    if args.steps < 1 or args.threads < 1:
        parser.error("--steps and --threads must be above zero")
    with tempfile.TemporaryDirectory() as folder:
        ours, batches = run_lacuna(args, Path(folder))
    theirs = run_pytorch(args, batches)

    apart = max(abs(a.loss - b.loss) for a, b in zip(ours, theirs, strict=True))
    print(f"{args.steps} steps in {args.precision}, --threads {args.threads}; losses differ by {apart:.5f} at most\n")
    print("| Trainer | Wall time a step | CPU time a step | Tokens in gaps a second |\n|---|--:|--:|--:|")
    for name, steps in (("`lacuna-export`", ours), (f"PyTorch {torch.__version__}", theirs)):
        _, tokens, wall, cpu = map(statistics.fmean, zip(*steps[UNTIMED_STEPS:]))
        print(f"| {name} | {wall:.2f} s | {cpu:.2f} s | {tokens / wall:.0f} |")
    if not apart <= (0.05 if args.precision == "bf16" else 0.002):
        sys.exit("The losses differ too much for the two to be the same model.")


if __name__ == "__main__":
    main()

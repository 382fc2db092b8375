"""The model of export/src/models/paper.rs in PyTorch, without dropout, for train.py."""

import math
from pathlib import Path
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]
from safetensors.torch import load_file  # type: ignore[import-not-found, unused-ignore]
from torch import Tensor
from torch.nn import functional  # type: ignore[import-not-found, unused-ignore]
from torch.nn.utils.rnn import pad_sequence  # type: ignore[import-not-found, unused-ignore]

# As in the trainer, canvases of like length are read together, this many tokens at a time.
GROUP_TOKENS = 1024


class Paper:
    def __init__(self, header: dict[str, Any], checkpoint: Path, dtype: torch.dtype) -> None:
        self.spec: dict[str, int] = header["architecture"]["paper"]
        self.blank: int = header["specials"]["blank"]
        self.dtype = dtype
        weights = load_file(checkpoint).items()
        self.trained = {name: it.float().requires_grad_() for name, it in weights if not name.startswith("adam")}

    def loss(self, batch: dict[str, Any]) -> Tensor:
        examples = sorted(batch["examples"], key=lambda it: -len(it["canvas"]))
        vectors = self.read([torch.tensor(it["canvas"]) for it in examples])
        actions: list[tuple[int, int, int]] = []
        counts: list[int] = []
        weights, orders = [], 0.0
        for example in examples:
            blanks = [at for at, token in enumerate(example["canvas"]) if token == self.blank]
            earlier = sum(counts)
            actions += [(earlier + blanks.index(it["at"]), it["word"], it["sides"]) for it in example["actions"]]
            counts.append(len(blanks))
            weights += [example["weight"]] * len(example["actions"])
            orders += math.lgamma(example["weight"] * len(example["actions"]) + 1)
        chosen, written, kept = torch.tensor(actions).T
        scores = functional.linear(vectors, self.trained["blank.weight"], self.trained["blank.bias"])[:, 0]
        picks = torch.cat([it.log_softmax(0) for it in scores.split(counts)])
        words = self.product(vectors, "embeddings", "word.bias").log_softmax(-1, dtype=torch.float32)
        hidden = self.linear("sides.hidden", torch.cat([vectors[chosen], self.embed(written)], 1)).relu().float()
        sides = functional.linear(hidden, self.trained["sides.output.weight"], self.trained["sides.output.bias"])
        each = functional.cross_entropy(sides, kept, reduction="none") - picks[chosen] - words[chosen, written]
        return (each @ torch.tensor(weights) - orders) / batch["tokens"]

    def read(self, canvases: list[Tensor]) -> Tensor:
        """The vectors of the blanks of canvases that come longest first."""
        groups = []
        while canvases:
            count = max(1, GROUP_TOKENS // len(canvases[0]))
            groups.append(pad_sequence(canvases[:count], batch_first=True, padding_value=-1))
            canvases = canvases[count:]
        embedded = self.embed(torch.cat([it.flatten() for it in groups]).clamp(min=0))
        pairs = zip(embedded.split([it.numel() for it in groups]), groups, strict=True)
        return torch.cat([self.encode(x.unflatten(0, it.shape), it >= 0)[it == self.blank] for x, it in pairs])

    def encode(self, x: Tensor, real: Tensor) -> Tensor:
        width = self.spec["width"]
        angles = torch.arange(x.shape[1])[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
        x = x + torch.cat([angles.sin(), angles.cos()], 1)
        for layer in range(self.spec["layers"]):
            name = f"layers.{layer}"
            qkv = self.linear(f"{name}.qkv", self.norm(f"{name}.attention_norm", x))
            heads = qkv.unflatten(2, (3, self.spec["heads"], -1)).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(*heads, real[:, None, None])
            x = x + self.linear(f"{name}.mix", mixed.transpose(1, 2).flatten(2))
            wide = self.linear(f"{name}.expand", self.norm(f"{name}.feed_forward_norm", x)).relu()
            x = x + self.linear(f"{name}.contract", wide)
        return self.norm("norm", x)

    def embed(self, tokens: Tensor) -> Tensor:
        return functional.embedding(tokens, self.trained["embeddings"]) * math.sqrt(self.spec["width"])

    def linear(self, name: str, x: Tensor) -> Tensor:
        return self.product(x, f"{name}.weight", f"{name}.bias")

    def product(self, x: Tensor, weight: str, bias: str) -> Tensor:
        return functional.linear(*(it.to(self.dtype) for it in (x, self.trained[weight], self.trained[bias])))

    def norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self.trained[f"{name}.weight"], self.trained[f"{name}.bias"])

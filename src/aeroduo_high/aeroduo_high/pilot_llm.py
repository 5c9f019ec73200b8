"""Pilot-LLM on transformers' Qwen2-VL: equations 2 and 3 of the AeroDuo paper."""

from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Qwen2VLConfig, Qwen2VLModel

from aeroduo_high.presets import PilotConfig
from aeroduo_high.sheet import HINTS
from vln_core import runtime
from vln_core.layers import Convolutions

_MEAN, _DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)


class Seen(NamedTuple):
    tokens: Tensor  # sheets × N × D
    details: Tensor | None  # sheets × output cells × features


class Guidance(NamedTuple):
    logits: Tensor  # of the probability map
    depth: Tensor  # below the camera, as a share of its altitude
    step: Tensor | None  # east and north, in `STEP_SCALE`; its angle is the heading
    summary: Tensor


class MaskDecoder(nn.Sequential):
    """f_m: two linear layers, then two upsamplings."""

    def __init__(self, width: int, resolution: int) -> None:
        super().__init__(nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, 1))
        self.resolution = resolution

    def forward(self, features: Tensor) -> Tensor:
        side = round(features.shape[1] ** 0.5)
        plane = super().forward(features).view(-1, 1, side, side).float()
        plane = F.interpolate(plane, scale_factor=2, mode="bilinear")
        return F.interpolate(plane, (self.resolution,) * 2, mode="bilinear")[:, 0]


class Detail(nn.Module):
    """Finds in detail what the language model has read: a token is too coarse for a car."""

    def __init__(
        self, config: PilotConfig, summary: int, width: int = 64, narrow: int = 16
    ) -> None:
        super().__init__()
        self.side = config.resolution
        stem = config.size // self.side // 2
        self.encoder = Convolutions((32, width), (self.side,) * 2, stem, channels=4)
        self.project = nn.Linear(width, width)
        self.modulate = nn.Sequential(nn.LayerNorm(summary), nn.Linear(summary, 2 * width))
        self.match, self.hints = nn.Linear(width, narrow), nn.Linear(HINTS, narrow, bias=False)
        self.around = nn.Conv2d(narrow, narrow, 5, padding=2)  # a thing and what it stands beside
        self.score = nn.Linear(narrow, 1)

    def forward(self, features: Tensor, rows: Tensor, summary: Tensor, hints: Tensor) -> Tensor:
        scale, shift = self.modulate(summary)[:, None].chunk(2, dim=-1)
        features = F.relu(
            torch.addcmul(shift, self.project(features).index_select(0, rows), 1 + scale)
        )
        matches = F.relu(self.match(features) + self.hints(hints)).unflatten(1, (self.side, -1))
        around = self.around(matches.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return self.score(F.relu(matches + around))[..., 0].float()


class PilotLLM(nn.Module):
    def __init__(self, config: PilotConfig, qwen: Any = None) -> None:
        super().__init__()
        self.config = config
        # Named here, because a configuration could otherwise ask for a kernel from the Hub.
        shape = Qwen2VLConfig(**config.qwen, attn_implementation="sdpa")
        self.qwen: Qwen2VLModel = qwen or Qwen2VLModel(shape)
        self.vision, width = (
            self.qwen.config.vision_config,
            self.qwen.config.text_config.hidden_size,
        )
        self.side = config.size // self.vision.patch_size // self.vision.spatial_merge_size
        # Equation 2's η. Qwen2-VL's positions are rotary, so ρ enters as the image's position ids.
        self.mask_tokens = nn.Parameter(
            0.02 * torch.randn(self.side**2 if config.released else 1, width)
        )
        self.mask_head = MaskDecoder(width, config.resolution)
        self.depth_head = MaskDecoder(width, config.resolution)
        self.detail = Detail(config, 2 * width) if config.detail else None
        inputs = 2 * width + 4 * config.detail
        self.step_head = (
            None
            if config.released
            else nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, 2))
        )
        nn.init.constant_(
            self.mask_head.get_parameter("2.bias"), -5.0
        )  # nearly every cell is empty

    def tune(self, device: str) -> tuple[torch.device, torch.dtype]:
        """For inference. Alike blocks share one compilation, which the first call pays for."""
        chosen, dtype = runtime.place(self, device)
        for parameter in self.eval().qwen.parameters():  # the rotary frequencies keep float32
            parameter.data = parameter.data.to(dtype)
        if runtime.is_large(self) and runtime.compiles_for(chosen):
            for block in self.qwen.visual.blocks:
                block.compile(dynamic=False)
            for layer in self.qwen.language_model.layers:
                layer.compile(dynamic=True)
        return chosen, dtype

    def see(self, sheets: Tensor) -> Seen:
        """`sheets` is batch × size × size × (RGB and height) bytes."""
        count, merge, patch = len(sheets), self.vision.spatial_merge_size, self.vision.patch_size
        mean, deviation = 255 * sheets.new_tensor([_MEAN, _DEVIATION], dtype=torch.float32)
        pixels = (sheets[..., :3] - mean) / deviation
        # Qwen2-VL wants patches in merged groups, each as channel × time × row × column.
        pixels = pixels.view(count, self.side, merge, patch, self.side, merge, patch, 3, 1)
        pixels = pixels.expand(*[-1] * 8, self.vision.temporal_patch_size)
        patches = pixels.permute(0, 1, 4, 2, 5, 7, 8, 3, 6).flatten(5).flatten(0, 4)
        grids = torch.tensor(
            [[1, self.side * merge, self.side * merge]] * count, device=sheets.device
        )
        tokens = self.qwen.visual(patches.to(self.qwen.dtype), grids).pooler_output
        details = self.detail.encoder(sheets) if self.detail else None
        return Seen(tokens.view(count, self.side**2, -1), details)

    def forward(
        self,
        seen: Seen,
        rows: Tensor,
        tokens: Tensor,
        valid: Tensor | None,
        hints: Tensor,
        offsets: Tensor,
    ) -> Guidance:
        """Each text asks about the sheet in its entry of `rows`. Texts are padded on the right.

        With no padding `valid` may be None, and attention then takes its fastest kernel.
        """
        padded, valid = valid is not None, tokens >= 0 if valid is None else valid
        count, cells, language = len(tokens), self.side**2, self.qwen.language_model
        opening = tokens.new_tensor(self.config.opening).expand(count, -1)
        before, words = language.embed_tokens(opening), language.embed_tokens(tokens)
        image, queries = (
            seen.tokens.index_select(0, rows),
            self.mask_tokens.expand(count, cells, -1),
        )
        parts = before, image, words, queries
        present = F.pad(valid, (opening.shape[1] + cells, cells), value=True)
        hidden = language(
            inputs_embeds=torch.cat([part.to(words.dtype) for part in parts], dim=1),
            attention_mask=present if padded else None,
            position_ids=self.positions(present, tokens.shape[1]),
            use_cache=False,
        ).last_hidden_state
        *_, text, masks = hidden.to(self.mask_tokens.dtype).split([p.shape[1] for p in parts], 1)
        read = (text * valid[..., None]).sum(dim=1) / valid.sum(dim=1, keepdim=True)
        logits, summary = self.mask_head(masks), torch.cat([read, masks.mean(dim=1)], dim=-1)
        steering = summary
        if self.detail:
            logits = logits + self.detail(seen.details, rows, summary, hints)
            weights = torch.stack([logits.detach().flatten(1), 8 * hints[..., 0]], 1).softmax(
                dim=-1
            )
            steering = torch.cat([summary, (weights @ offsets).flatten(1)], dim=-1)
        step = self.step_head(steering).float() if self.step_head else None
        return Guidance(logits, self.depth_head(masks), step, summary)

    def positions(self, present: Tensor, words: int) -> Tensor:
        """Time, row and column. Each mask token has those of the image token for its place."""
        if self.config.released:  # it was trained, and is evaluated, on plain positions
            return (present.cumsum(dim=1) - 1).expand(3, -1, -1)
        image = torch.cartesian_prod(torch.zeros(1).long(), *[torch.arange(self.side)] * 2).T
        text = (self.side + torch.arange(words)).expand(3, -1)
        return (
            torch.cat([image, text, image], dim=1)[:, None]
            .to(present.device)
            .expand(-1, len(present), -1)
        )

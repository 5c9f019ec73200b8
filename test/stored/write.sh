#!/usr/bin/env bash
# Writes a small file of each stored kind into a new folder. A release that changes a format runs
# this once, and commits the folder beside the earlier ones, which never change.
set -euo pipefail
tests=$(realpath "$(dirname "$0")/..")
mkdir "$1" && cd "$1"

train() {
  vln train "$1" --recipe <(echo "$2") --out "$1-run"
  cp -rL "$1-run/checkpoint" "$1"
  rm -r "$1-run"
}
cat > recipe.yaml <<'END'
preset: nano
towns: 1
demonstrations: 2
model:
  view: {width: 96, height: 48}
  grid: [4, 8]
  convolutions: [4, 4, 8]
  projector: 8
  lstm: 4
  decoder: {width: 8, layers: 1, mlp: 8}
stages:
  - {name: stage2, steps: 3, batch: 2, schedule: {save_every: 1}}
END
train lightvln "$(cat recipe.yaml)"
train navigator '{model: {hidden: [4]}, stages: [{name: ppo, steps: 1, batch: 2}]}'
train detector '{model: {convolutions: [4, 4, 8]}, stages: [{name: spotting, steps: 1, batch: 2}]}'
train pilot '{preset: nano, stages: [{name: finetune, steps: 1, batch: 1}], model: {detail: false, qwen: {
  vision_config: {embed_dim: 8, hidden_size: 16}, text_config: {hidden_size: 16, intermediate_size: 8,
  num_hidden_layers: 1, num_attention_heads: 1, num_key_value_heads: 1,
  rope_parameters: {mrope_section: [2, 3, 3]}}}}}'
vln export --checkpoint lightvln --steps 5 --tokens 64 --out export

vln episodes route --count 2 --out routes.json
vln episodes search --count 1 --out searches.json
vln eval lightvln --episodes routes.json --agent expert --out evaluation
rm evaluation/report.html

python - <<'END'
import trimesh

ground, tower = trimesh.creation.box((160, 160, 1)), trimesh.creation.box((8, 8, 30))
(ground + tower.apply_translation((40, 40, 15))).export("site.ply")
END
vln scene import site.ply --out scene
rm site.ply scene/*.png
vln episodes --scene scene --count 1 --out site.json

vln launch lightvln_node hil.launch.py checkpoint:=lightvln max_steps:=3 instruction:=climb bags:=bags
mv bags/* bag
vln launch aeroduo dual.launch.py pilot:=pilot navigator:=navigator detector:=detector time_limit:=2 \
  high_altitude:=40 cell:=4 instruction:="Find the red bus, to the north." bags:=bags
mv bags/* dual_bag && rmdir bags

# An eight-bit check, which needs towers. It holds for one kind of processor.
PYTHONPATH=$tests python - <<'END'
from pathlib import Path

from helpers import tiny_decoder, tiny_paper, tiny_tower
from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.model.network import LightVLN
from vln_core import checkpoint

like = LightVLNCheckpoint("lightvln")
decoder = tiny_decoder(vocabulary=like.config.decoder.vocabulary)
model = LightVLN(tiny_paper(decoder=decoder, towers=(tiny_tower("siglip"),)))
card = like.card.model_copy(update={"model": model.config})
checkpoint.save(Path("towers"), card, model, like.tokenizer)
END
vln verify --checkpoint towers --precision int8 --steps 5

# A run and an evaluation that were interrupted.
python - <<'END'
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from vln_tools.evaluate.run import Evaluation
from vln_tools.evaluate.trial import Trial
from vln_train.datasets.dataset import Dataset
from vln_train.lightvln.train import LightVLNRun


def interrupt(stage, steps, done, figures):
    if stage == "stage2" and done == 2:
        raise KeyboardInterrupt


with suppress(KeyboardInterrupt):
    recipe = LightVLNRun.RECIPE.read(Path("recipe.yaml"))
    LightVLNRun(recipe, Path("training"), progress=interrupt).train()
with suppress(KeyboardInterrupt), patch.object(Evaluation, "_record", side_effect=KeyboardInterrupt):
    Evaluation(Dataset(Path("routes.json")), Trial("expert"), Path("unfinished")).run(False, False)
END
rm -r training/cache training/*/tensorboard

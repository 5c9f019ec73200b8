"""`vln verify`: check a precision on the user's data. Eight bits can be flown only after that."""

from safetensors.torch import save
from torch import Tensor

from lightvln_node.model.tuned import heavy_layers
from lightvln_node.policy import LightVLNPolicy
from vln_core import runtime
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_core.quantised import FORMATS, Spread
from vln_tools.deploy.agreement import Trial, compare
from vln_tools.output import Result


def run(trial: Trial, precision: str) -> Result:
    checkpoint, model = trial.checkpoint, trial.checkpoint.model()
    if precision in FORMATS and not checkpoint.config.towers:
        raise InputError(f"{precision} is for pretrained towers; this model is too small to gain")
    runtime.check_precision(runtime.choose_device(trial.device), precision)
    spreads = {name: Spread() for name in heavy_layers(model) if precision in FORMATS}
    reference = trial.reference(model)
    for name, spread in spreads.items():
        model.get_submodule(name).register_forward_pre_hook(spread)
    expected = trial.fly(reference, "float32")
    del reference, model
    sizes: dict[str, Tensor] = {name: spread.sizes() for name, spread in spreads.items()}
    policy = LightVLNPolicy(
        checkpoint.model(), checkpoint.tokenizer, trial.device, precision, sizes
    )
    policy.warm_up()
    result, text = compare(expected, trial.fly(policy, precision))
    if sizes and result["ok"]:
        facts = {"verified": trial.verification(precision).model_dump_json()}
        with atomic(checkpoint.sizes_file(precision)) as draft:
            draft.write_bytes(save(sizes, facts))
    elif sizes:
        checkpoint.sizes_file(precision).unlink(missing_ok=True)
    verdict = "agrees" if result["ok"] else "does not agree"
    return result | policy.provenance, f"{precision} {verdict} with float32: {text}"

"""Any model that the installed timm defines, without its classifier. Nothing here downloads."""

import difflib
import inspect

import timm
import torch
from timm.models import PretrainedCfg

from core.models.architecture import StreamSpec
from core.models.backbones import TIMM_PREFIX
from core.models.nets import Net, Weights, under
from core.system.errors import UserError


class Network(Net):
    def __init__(self, spec: StreamSpec) -> None:
        super().__init__(spec)
        self._name = spec.backbone.removeprefix(TIMM_PREFIX)
        config = published_config(spec.backbone)
        self.mean = tuple(255 * each for each in config.mean)
        self.deviation = tuple(255 * each for each in config.std)
        # Transformers are built for one size. Other networks do not take the argument.
        is_resized = config.fixed_input_size and spec.size != config.input_size[-1]
        try:
            with torch.no_grad():
                self.model = timm.create_model(
                    self._name, num_classes=0, img_size=spec.size if is_resized else None
                ).eval()
                _check_patches(self.model, spec.size)
                _, self.width = self.model(torch.zeros(1, 3, spec.size, spec.size)).shape
        except (AssertionError, ArithmeticError, RuntimeError, TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0].rstrip(".") or "its layers do not fit"
            raise UserError(
                f"{spec.backbone} cannot be built with size = {spec.size}: {cause}. "
                f"It was trained with size = {config.input_size[-1]}."
            ) from error
        self.model.train()  # some families cache tensors in eval mode, which loading would outdate

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.model(pictures)

    def adapted(self, published: Weights) -> Weights:
        """A family's own filter fits tensors to the size, as position embeddings need."""
        family = inspect.getmodule(timm.models.model_entrypoint(self._name.partition(".")[0]))
        own = self.model.state_dict()
        fits = all(key in published and published[key].shape == own[key].shape for key in own)
        if not fits and (convert := getattr(family, "checkpoint_filter_fn", None)):
            published = convert(published, self.model)
        return under("model", published)


def published_config(backbone: str) -> PretrainedCfg:
    """Only names on timm's own list get through, never a path or a repository."""
    name = backbone.removeprefix(TIMM_PREFIX)
    known = sorted({*timm.list_models(), *timm.list_models(include_tags=True)})
    if name not in known:
        similar = [TIMM_PREFIX + each for each in difflib.get_close_matches(name, known)]
        hint = f"Similar names: {', '.join(similar)}." if similar else "See timm.list_pretrained()."
        raise UserError(f"The backbone {backbone} is not in timm {timm.__version__}. {hint}")
    return timm.models.get_pretrained_cfg(name) or PretrainedCfg()


def _check_patches(model: torch.nn.Module, size: int) -> None:
    """timm would cut the picture's last rows and columns off without a word."""
    embed = getattr(getattr(model, "patch_embed", None), "proj", None)
    if (
        isinstance(embed, torch.nn.Conv2d)
        and embed.stride == embed.kernel_size
        and size % embed.stride[0]
    ):
        raise ValueError(f"it is not a multiple of the patch size, {embed.stride[0]}")

"""Getting pretrained weights: the only thing that FusionSight uses the network for."""

import os
import urllib.request
from collections.abc import Callable
from pathlib import Path

from core.models.backbones import BACKBONES
from core.system.disk import DiskFull, keep_reserve
from core.system.errors import UserError
from core.system.files import replacing
from core.system.folders import cache_folder, home_folder
from core.system.progress import Cancelled, Progress, quietly

HUB_FILE = "model.safetensors"
TIMEOUT_S = 30


def pretrained_file(backbone: str, progress: Progress = quietly) -> Path:
    source = _published_at(backbone)
    if source is None:
        raise UserError(f'{backbone} has no pretrained weights. Ask for "random" or give a file.')
    return published_file(backbone, source, progress)


def published_file(name: str, source: str, progress: Progress = quietly) -> Path:
    """A file that the user supplied, else one downloaded earlier, else a new download."""
    on_hub = "://" not in source
    url = f"https://huggingface.co/{source}/resolve/main/{HUB_FILE}" if on_hub else source
    supplied = home_folder() / "weights" / (name + Path(url).suffix)
    if supplied.exists():
        return supplied

    def report(done: int, total: int) -> None:
        progress(f"Downloading the {name} weights", done, total)

    try:
        return _from_hub(source, report) if on_hub else _from_url(url, report)
    except (Cancelled, DiskFull):
        raise
    except Exception as error:  # each HTTP client that the hub may use has errors of its own
        raise UserError(
            f"The {name} weights could not be downloaded ({error}). Connect to the internet "
            f"once, or fetch {url} elsewhere and save it as {supplied}"
        ) from error


def _published_at(backbone: str) -> str | None:
    if backbone in BACKBONES:
        return BACKBONES[backbone].weights

    from core.models.nets.timm_model import published_config

    config = published_config(backbone)
    return config.hf_hub_id or (config.url if isinstance(config.url, str) else None) or None


def _from_hub(repository: str, report: Callable[[int, int], None]) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    # Asking the hub's client for a cached file would still check it online.
    if isinstance(cached := try_to_load_from_cache(repository, HUB_FILE), str):
        return Path(cached)

    class Bar(tqdm):
        def __init__(self, *_: object, total: int | None = None, initial: int = 0, **__: object):
            super().__init__(total=total, initial=initial, disable=True)
            keep_reserve(Path(constants.HF_HUB_CACHE), (total or 0) - initial)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(int(self.n), int(self.total or 0))

    report(0, 0)
    return Path(hf_hub_download(repository, HUB_FILE, tqdm_class=Bar, token=False))


def _from_url(url: str, report: Callable[[int, int], None]) -> Path:
    path = cache_folder() / "downloads" / Path(url).name
    if not path.exists():
        with urllib.request.urlopen(url, timeout=TIMEOUT_S) as response:
            total = int(response.headers.get("Content-Length", 0))
            with replacing(path, total) as scratch, scratch.open("wb") as file:
                while chunk := response.read(1 << 20):
                    file.write(chunk)
                    report(file.tell(), total)
                if file.tell() < total:
                    raise ConnectionError("the connection broke off")
    return path

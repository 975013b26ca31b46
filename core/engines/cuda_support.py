"""Whether the installed PyTorch can work on this machine's GPU."""

import sys

from core.system.processes import pip_install

_CUDA_WHEELS = "https://download.pytorch.org/whl/cu130"


def cuda_obstacle() -> str:
    """Why it cannot, as a clause; empty if it can."""
    import torch

    name = f"PyTorch {torch.__version__}"
    if not torch.cuda.is_available():
        if torch.version.cuda is not None:
            return f"{name} does not support this GPU or driver"
        if sys.platform == "darwin":
            return "a Mac has no CUDA"
        # PyPI's wheel for Windows is such a one.
        options = f"--force-reinstall --no-deps --index-url {_CUDA_WHEELS}"
        command = pip_install(f"{options} torch torchvision")
        return f"{name} is built without CUDA. For an NVIDIA card, run `{command}`"
    try:  # a card that is too old for the wheel counts as available, until it is given work
        torch.ones(1, device="cuda").add_(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        return f"{name} cannot run on this GPU ({cause})"
    return ""

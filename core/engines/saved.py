"""A compiled network as a folder in the cache."""

import zlib
from pathlib import Path

from core.engines import compiled
from core.engines.runtime import export_compiled, import_compiled, openvino
from core.system.files import write_atomically
from core.system.validated import Validated

NETWORK_FILE = "network.blob"
LABEL_FILE = "label.json"
UNUSABLE = OSError, RuntimeError, ValueError  # not compiled yet, or damaged since


class Label(Validated):
    """Written after its network, so it also marks the folder as whole."""

    precision: str
    checksum: int  # OpenVINO would run a damaged network without a word


def save_network(request: openvino.InferRequest, precision: str, folder: Path) -> None:
    network = export_compiled(request)
    write_atomically(folder / NETWORK_FILE, network)
    label = Label(precision=precision, checksum=zlib.crc32(network))
    write_atomically(folder / LABEL_FILE, label.model_dump_json().encode())


def load_network(folder: Path) -> tuple[openvino.InferRequest, str]:
    """And its precision."""
    label = Label.model_validate_json((folder / LABEL_FILE).read_bytes())
    network = (folder / NETWORK_FILE).read_bytes()
    if zlib.crc32(network) != label.checksum:
        raise ValueError(f"{folder} is damaged")
    compiled.note_use(folder)
    return import_compiled(network, label.precision), label.precision

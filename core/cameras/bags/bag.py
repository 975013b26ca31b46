"""A ROS 1 or ROS 2 recording, as topics and messages."""

from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from core.cameras.camera import CameraError

RECORDING_SUFFIXES = (".bag", ".db3", ".mcap")
_METADATA = "metadata.yaml"
_TAIL_NS = 250_000_000
_HEAD_BYTES = 1 << 20
_ZSTD_MAGIC = bytes.fromhex("28b52ffd")
_REPAIRS = {
    ".bag": "If ROS recorded it, try `rosbag reindex`.",
    ".mcap": "Try `mcap recover`.",
    "": "Try `ros2 bag reindex`, or open one of its files.",
}


class DamagedBag(CameraError):
    """The file cannot be read, from its start or from some point on."""


class Topic(NamedTuple):
    name: str
    kind: str  # the message type without its package, such as Image
    length: int


class Logged(NamedTuple):
    topic: str
    time_ns: int  # when it was recorded, which is somewhat after its stamp
    content: bytes


def recordings_at(path: Path) -> list[Path]:
    """The recordings that a file or a folder stands for. A folder of ROS 2 may be in pieces."""
    if not path.is_dir():
        if path.suffix == ".zstd":  # only the folder's metadata tells how it is compressed
            return [path.parent] * (path.parent / _METADATA).is_file()
        return [path] * (path.suffix.lower() in RECORDING_SUFFIXES)
    files = sorted(
        each for each in path.glob("[!.]*.*") if each.suffix.lower() in RECORDING_SUFFIXES
    )
    is_ros2 = (path / _METADATA).is_file() and (files or any(path.glob("*.zstd")))
    return [path] if is_ros2 else files


def is_from_realsense_sdk(path: Path) -> bool:
    """It uses ROS's containers, with messages of its own, of which this topic comes first."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b"/file_version" in file.read(_HEAD_BYTES)


class Bag:
    """Only the standard message types are known, so nothing in the file becomes code."""

    def __init__(self, path: Path) -> None:
        from rosbags import rosbag1, rosbag2
        from rosbags.typesys import Stores, get_typestore

        self.path = path
        is_ros1 = path.suffix.lower() == ".bag" and path.is_file()
        with self._reading(), ExitStack() as undo:
            opener: Any = rosbag1.Reader if is_ros1 else rosbag2.Reader
            self._reader = undo.enter_context(opener(path if is_ros1 else _plain(path, undo)))
            self._undo = undo.pop_all()
        types = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
        if is_ros1:
            types = _with_transforms(types)
        self._decode = types.deserialize_ros1 if is_ros1 else types.deserialize_cdr
        self.topics = {
            name: Topic(name, (info.msgtype or "").rpartition("/")[2], info.msgcount)
            for name, info in self._reader.topics.items()
            if info.msgcount
        }

    def log(self, topics: Collection[str], start_ns: int | None = None) -> Generator[Logged]:
        connections = [each for each in self._reader.connections if each.topic in topics]
        with self._reading(), closing(self._reader.messages(connections, start_ns)) as messages:
            for connection, time_ns, content in messages:
                yield Logged(connection.topic, time_ns, content)

    def first(self, topic: str) -> Logged:
        with closing(self.log([topic])) as log:
            if (logged := next(log, None)) is None:
                raise DamagedBag(f"{self.path} lists {topic}, but holds no message of it.")
            return logged

    def last_time_ns(self, topic: str) -> int:
        """Looked for ever further from the end, since a topic may stop before the others."""
        end_ns, span_ns = self._reader.end_time, _TAIL_NS
        while not (times := [each.time_ns for each in self.log([topic], max(end_ns - span_ns, 0))]):
            if span_ns > end_ns:
                return end_ns
            span_ns *= 4
        return max(times)

    def decode(self, logged: Logged) -> Any:
        if logged.content[:4] == _ZSTD_MAGIC and self.path.is_file():
            raise CameraError(f"{self.path} is compressed. Open its folder, with {_METADATA}.")
        kind = self.topics[logged.topic].kind
        package = "tf2_msgs" if kind.lower() == "tfmessage" else "sensor_msgs"
        with self._reading():
            return self._decode(logged.content, f"{package}/msg/{kind.replace('tf', 'TF')}")

    def close(self) -> None:
        self._undo.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever a parser, SQLite or a decompressor makes of damage
            repair = _REPAIRS.get("" if self.path.is_dir() else self.path.suffix.lower(), "")
            cause = (str(error) or type(error).__name__).rstrip(".")
            message = (
                f"{self.path} is not a whole RealSense recording or ROS bag: {cause}. {repair}"
            )
            raise DamagedBag(message.strip()) from error


def _plain(path: Path, undo: ExitStack) -> Path:
    """The library needs a suffix in lower case, and puts the path in a URI as it is."""
    if not set("%?#") & set(str(path)) and (path.is_dir() or path.suffix.islower()):
        return path
    link = Path(
        undo.enter_context(TemporaryDirectory()), f"bag{path.suffix.lower() * path.is_file()}"
    )
    link.symlink_to(path.resolve())
    return link


def _with_transforms(types: Any) -> Any:
    from rosbags.typesys import get_types_from_msg

    definition = "geometry_msgs/TransformStamped[] transforms"
    types.register(get_types_from_msg(definition, "tf2_msgs/msg/TFMessage"))
    return types

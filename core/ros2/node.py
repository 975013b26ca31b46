"""A participant in ROS 2's network, through Eclipse Cyclone DDS."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError

from core.ros2 import names, network
from core.ros2.messages import typestore
from core.system.errors import UserError

try:
    from cyclonedds import builtin, core, domain, idl, pub, sub, topic
    from cyclonedds.qos import Policy, Qos
except ImportError as error:
    raise UserError(
        'ROS 2 needs the package cyclonedds. Install it with: pip install "cyclonedds>=11,<12"'
    ) from error

KEPT_TO_SEND = 10  # as in ROS 2's default profile
KEPT_TO_READ = 5  # as in its profile for sensor data
MOST_PUBLISHERS = 10_000

_UNREAD = core.SampleState.NotRead | core.ViewState.Any | core.InstanceState.Any
_RELIABLE = Policy.Reliability.Reliable(max_blocking_time=0)  # old messages give way instead


@dataclass(frozen=True)
class Offer:
    """What the publishers of a topic have in common."""

    kind: str  # such as sensor_msgs/msg/Image
    is_reliable: bool
    is_latched: bool


class Node:
    """It leaves the network when it is closed. One thread at a time may use it."""

    def __init__(self) -> None:
        self.domain_id = network.domain_id(os.environ)
        config = network.cyclone_config(os.environ)
        try:
            _open_domain(self.domain_id, config)
            self._participant: Any = domain.DomainParticipant(self.domain_id)
        except (core.DDSException, UnicodeEncodeError) as error:
            raise UserError(
                f"ROS 2's domain {self.domain_id} cannot be joined ({error}). "
                "Check CYCLONEDDS_URI and ROS_STATIC_PEERS, and that the network is up."
            ) from error
        self._readers: dict[str, Any] = {}
        self._writers: dict[str, Any] = {}
        self._arrivals: Any = core.WaitSet(self._participant)
        self._publications: Any = builtin.BuiltinDataReader(
            self._participant, builtin.BuiltinTopicDcpsPublication
        )

    def offers(self) -> dict[str, Offer]:
        """The topics that have been discovered so far."""
        found: dict[str, Offer] = {}
        for each in self._publications.read(MOST_PUBLISHERS):
            is_alive = each.sample_info.instance_state == core.InstanceState.Alive
            if is_alive and (name := names.ros_topic(each.topic_name or "")):
                others = found.get(name, Offer("", True, True))
                found[name] = Offer(
                    names.ros_type(each.type_name),
                    others.is_reliable and Policy.Reliability.BestEffort not in each.qos,
                    others.is_latched and Policy.Durability.Volatile not in each.qos,
                )
        return found

    def subscribe(self, name: str, offer: Offer) -> None:
        """Reliably where that is on offer, as one lost packet would lose a whole picture."""
        qos = _qos(
            offer.kind,
            _RELIABLE if offer.is_reliable else Policy.Reliability.BestEffort,
            Policy.Durability.TransientLocal if offer.is_latched else Policy.Durability.Volatile,
            Policy.History.KeepLast(KEPT_TO_READ),
            Policy.TypeConsistency.AllowTypeCoercion(),  # some end each field's name with _
        )
        reader = sub.DataReader(self._participant, self._topic(name, offer.kind), qos)
        self._arrivals.attach(core.ReadCondition(reader, _UNREAD))
        self._readers[name] = reader

    def receive(self, timeout_s: float) -> dict[str, list[Any]]:
        """The new messages of each subscription, oldest first, as soon as there are any."""
        self._arrivals.wait(int(timeout_s * 1e9))
        taken = {name: reader.take(KEPT_TO_READ) for name, reader in self._readers.items()}
        return {
            name: [each.message for each in samples if getattr(each, "message", None)]
            for name, samples in taken.items()
        }

    def advertise(self, name: str, kind: str, *policies: Any) -> None:
        """By default with ROS 2's default profile, which suits every ordinary subscriber."""
        usual = _qos(kind, _RELIABLE, Policy.History.KeepLast(KEPT_TO_SEND))
        qos = Qos(*policies, base=usual)
        self._writers[name] = pub.DataWriter(self._participant, self._topic(name, kind), qos)

    def is_heard(self, name: str) -> bool:
        return bool(self._writers[name].get_publication_matched_status().current_count)

    def publish(self, name: str, message: Any) -> None:
        writer = self._writers[name]
        writer.write(writer.data_type(message))

    def close(self) -> None:
        """The binding deletes each entity with its last reference."""
        self._readers, self._writers = {}, {}
        self._arrivals = self._publications = self._participant = None

    def _topic(self, name: str, kind: str) -> Any:
        return topic.Topic(self._participant, names.dds_topic(name), _sample_type(kind))


def _qos(kind: str, *policies: Any) -> Any:
    """From Iron on, ROS 2 expects the type's hash of every endpoint."""
    return Qos(
        Policy.Userdata(f"typehash={typestore().hash_rihs01(kind)};".encode()),
        Policy.DataRepresentation(use_cdrv0_representation=True),
        *policies,
    )


@cache
def _open_domain(domain_id: int, config: str) -> object:
    """A process may do so only once. With no participant, a domain is silent."""
    return domain.Domain(domain_id, config)


@cache
def _sample_type(kind: str) -> Any:
    """It holds a `message`, coded by rosbags: the binding would make an int of every byte."""
    sample_type = _struct(kind, dataclassify=False)

    def hold(sample: Any, message: Any) -> None:
        sample.message = message

    def deserialize(data: bytes) -> Any:
        with suppress(SerdeError):
            return sample_type(typestore().deserialize_cdr(memoryview(data), kind))
        return sample_type(None)

    def serialize(sample: Any, **_: object) -> bytes:
        return bytes(typestore().serialize_cdr(sample.message, kind))

    sample_type.__init__, sample_type.serialize = hold, serialize
    sample_type.deserialize = deserialize
    sample_type.deserialize_key = lambda _: None  # ROS 2's messages have no keys
    return sample_type


@cache
def idl_type(kind: str) -> Any:
    """The binding's own class for a message, from which DDS learns its layout."""
    return _struct(kind)


def _struct(kind: str, **options: Any) -> Any:
    fields = {name: _idl_field(*field) for name, field in typestore().fielddefs[kind][1]}
    return idl.make_idl_struct(kind.rpartition("/")[2], names.dds_type(kind), fields, **options)


def _idl_field(node: Nodetype, detail: Any) -> Any:
    types: Any = idl.types
    if node is Nodetype.NAME:
        return idl_type(detail)
    if node is Nodetype.BASE:
        return {"string": str, "bool": bool}.get(detail[0]) or getattr(types, detail[0])
    element, length = _idl_field(*detail[0]), detail[1]
    return types.array[element, length] if node is Nodetype.ARRAY else types.sequence[element]

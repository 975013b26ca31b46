from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.ros2 import names, network
from core.ros2.messages import typestore
from core.system.errors import UserError


def test_the_definitions_are_those_that_ros_generates_from_vision_msgs():
    """The hash, from ROS's own generated code, covers every nested field's name and type."""
    assert typestore().hash_rihs01("vision_msgs/msg/Detection3DArray") == (
        "RIHS01_793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018"
    )


def test_names_are_mangled_as_in_ros():
    assert names.dds_topic("/a/b") == "rt/a/b"
    assert names.dds_type("sensor_msgs/msg/Image") == "sensor_msgs::msg::dds_::Image_"
    assert names.ros_type("sensor_msgs::msg::dds_::Image_") == "sensor_msgs/msg/Image"
    assert names.ros_topic("rq/a/get_parametersRequest") is None


def topic_in(text):
    address = names.Address.parse(text, "/usual", {"depth": "d"})
    return address.topic(address.settings["depth"])


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("", "/usual/d"),
        ("wrist/", "/wrist/d"),
        ("/", "/d"),
        ("depth=e/f", "/usual/e/f"),
        (" /wrist , Depth = /e ,", "/e"),
    ],
)
def test_an_address_gives_its_topics(text, topic):
    assert topic_in(text) == topic


@pytest.mark.parametrize("text", ["a,b", "a,colour=c", "a,depth=", "3d", "a b", "a//b", "a" * 300])
def test_a_wrong_address_is_refused(text):
    with pytest.raises(UserError, match="is no ROS 2"):
        topic_in(text)


@given(st.text("ab/_,=1 depth", max_size=20))
def test_any_address_gives_a_legal_topic_or_a_message(text):
    try:
        parts = topic_in(text).split("/")
    except UserError:
        return
    assert parts[0] == ""
    assert all(part.isidentifier() for part in parts[1:])


@pytest.mark.parametrize(
    ("environment", "loopback", "multicast", "peers"),
    [
        ({}, False, True, []),
        ({"ROS_LOCALHOST_ONLY": "0", "ROS_STATIC_PEERS": "arm;base"}, False, True, ["arm", "base"]),
        ({"ROS_LOCALHOST_ONLY": "1", "ROS_STATIC_PEERS": "arm"}, True, False, ["127.0.0.1"]),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, False, False, ["localhost"]),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "subnet?"}, False, False, ["localhost"]),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF", "ROS_STATIC_PEERS": "arm"}, True, False, []),
    ],
)
def test_the_environment_sets_the_reach(environment, loopback, multicast, peers):
    """Only the text is made here: no test joins a domain that reaches beyond loopback."""
    config = ElementTree.fromstring(network.cyclone_config(environment).removesuffix(","))
    assert (config.find(".//NetworkInterface[@address='127.0.0.1']") is not None) == loopback
    assert (config.findtext(".//AllowMulticast") != "false") == multicast
    assert [peer.get("address") for peer in config.iter("Peer")] == peers


def test_a_wrong_environment_is_refused():
    assert [network.domain_id({"ROS_DOMAIN_ID": text}) for text in ("", "42")] == [0, 42]
    for text in ("233", "-1", "robot"):
        with pytest.raises(UserError, match="0 to 232"):
            network.domain_id({"ROS_DOMAIN_ID": text})
    with pytest.raises(UserError, match="1 or 0"):
        network.cyclone_config({"ROS_LOCALHOST_ONLY": "true"})

import os
from pathlib import Path

from vln_ros.bags.reader import Bag
from vln_ros.bags.writer import BagWriter


def test_a_bag_is_whole_between_flushes_too_once_a_chunk_has_filled():
    writer = BagWriter(Path("bag"))
    for time in range(1, 8):
        writer.write("/noise", "std_msgs/msg/String", time, os.urandom(2**20))
        if time == 1:
            writer.flush()
    bag = Bag(Path("bag"))
    assert [entry.time for entry in bag] == [1, 2, 3, 4, 5]
    assert not bag.damage

from unittest.mock import MagicMock

from rclpy.action import GoalResponse

from vln_ros.nodes import mission
from vln_ros.settings import MissionSettings


def test_a_goal_whose_acceptance_never_reached_its_client_blocks_no_other(monkeypatch):
    node, server = MagicMock(graph=1), MagicMock()
    node.settings.return_value = MissionSettings()
    node.await_ready = lambda _, then: then()
    monkeypatch.setattr(mission, "ActionServer", server)
    mission.MissionServer(node)
    callbacks, goal = server.call_args.kwargs, MagicMock()

    # rclpy asks about each goal, and hands it over only once its client has been told.
    assert [callbacks["goal_callback"](goal.request) for _ in "12"] == [GoalResponse.ACCEPT] * 2
    callbacks["handle_accepted_callback"](goal)
    assert callbacks["goal_callback"](goal.request) is GoalResponse.REJECT

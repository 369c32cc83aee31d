"""Nav2's navigation servers, with every command of theirs sent to the guard. Run it beside robot.launch.py."""

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import SetRemap

from social_metrics.core.files import shipped
from social_metrics.ros.graph import ROBOT_NAMESPACE


def generate_launch_description() -> LaunchDescription:
    navigation = get_package_share_path("nav2_bringup") / "launch" / "navigation_launch.py"
    arguments = {"params_file": LaunchConfiguration("params_file"), "use_composition": "False"}
    # These come before Nav2's own remappings, and the first that matches wins. So the controller and the recovery
    # behaviours both feed the smoother, and the smoother feeds the guard.
    guarded = [
        SetRemap("cmd_vel", "cmd_vel_nav"),
        SetRemap("cmd_vel_smoothed", f"{ROBOT_NAMESPACE}/cmd_vel_in"),
        IncludeLaunchDescription(PythonLaunchDescriptionSource(str(navigation)), launch_arguments=arguments.items()),
    ]
    default = str(shipped("config", "nav2.yaml"))
    return LaunchDescription(
        [
            DeclareLaunchArgument("params_file", default_value=default, description="Nav2's settings"),
            GroupAction(guarded),
        ]
    )

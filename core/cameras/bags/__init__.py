"""ROS recordings as cameras."""

"""Speaking ROS 2 through DDS, with no ROS installation. Only `node` touches a network."""

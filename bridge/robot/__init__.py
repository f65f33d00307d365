"""The robot photographer: its behaviour, its ROS node and its simulation. Only the `robot` verb imports this."""

"""The nodes. The only place that imports rclpy."""

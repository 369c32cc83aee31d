# Overrides for the ZED wrapper (its ros_params_override_path). robot.launch.py drivers:=true passes it on.
/**:
  ros__parameters:
    general:
      # An image is stamped two or three frames after its exposure, so capture fast and process at 15 Hz.
      grab_resolution: HD1200
      grab_frame_rate: 60
      # Wrappers 5.0.0 to 5.2.0 have no such limit: for those, lower grab_frame_rate to 15.
      grab_compute_capping_fps: 15.0  # the limit from 5.2.1 on
      pub_frame_rate: 15.0            # the limit in 4.x
      camera_flip: false
    pos_tracking:
      pos_tracking_enabled: true  # bodies get ids only with it
      publish_tf: false           # the base's odometry owns the odom frame
      publish_map_tf: false
    object_detection:
      od_enabled: false
    body_tracking:
      bt_enabled: true            # off by default, and then nothing is published
      body_format: BODY_38
      prediction_timeout_s: 0.0   # otherwise a guess is reported as a sighting
    debug:
      use_pub_timestamps: false

# For the stock joy and teleop_twist_joy nodes, with an Xbox gamepad. robot.launch.py teleop:=true loads it.
# Each shoulder button is a dead-man button: let go, and the command is zero.
/**:
  ros__parameters:
    # A held stick must go on sending, or the guard takes the command for stale.
    autorepeat_rate: 50.0
    deadzone: 0.1
    sticky_buttons: false

    require_enable_button: true
    enable_button: 4        # left shoulder: up to 1.4 m/s
    enable_turbo_button: 5  # right shoulder: up to 2.8 m/s
    axis_linear:
      x: 1                  # left stick, up and down
      y: -1                 # no strafing
    scale_linear:
      x: 1.4
      y: 0.0
    scale_linear_turbo:
      x: 2.8
      y: 0.0
    axis_angular:
      yaw: 3                # right stick, so that steering does not cost speed
    scale_angular:
      yaw: 1.0
    scale_angular_turbo:
      yaw: 1.0

# Braking of the simulator's base, which lifts the guard's cautious speed cap. NEVER USE THIS FILE ON A ROBOT:
# measure its own with `social-metrics calibrate braking`.
/**:
  ros__parameters:
    guard:
      delay: 0.12
      deceleration: 2.25
      sideways_deceleration: 2.25
      yaw_deceleration: 5.0
      calibrated_speed: 2.8
      calibrated_sideways_speed: 2.8

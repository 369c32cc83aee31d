# What one sensor saw at one moment.

uint8 SENSOR_LIDAR=0
uint8 SENSOR_CAMERA=1

std_msgs/Header header  # the frame is the robot's base, as it stood at the stamp
uint8 sensor            # a SENSOR_
float64 origin_x        # m, where the sensor sits
float64 origin_y        # m
Detection[] detections  # empty when nobody is in view
DetectionView view

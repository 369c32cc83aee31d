std_msgs/Header header
Person[] people

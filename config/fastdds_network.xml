<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS with room for large clouds: with its defaults, best-effort messages above about 0.5 MB get lost.
  It is the sender that needs it, so set FASTRTPS_DEFAULT_PROFILES_FILE wherever a LiDAR driver starts.
  This profile uses every network interface, whatever ROS_LOCALHOST_ONLY says.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>25165824</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_clouds" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>roomy_shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>

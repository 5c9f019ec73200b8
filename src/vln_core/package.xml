<?xml version="1.0"?>
<package format="3">
  <name>vln_core</name>
  <version>0.1.0</version>
  <description>The vocabulary that every aerial-vln package shares, and the local runner.</description>
  <maintainer email="maintainers@aerial-vln.example">The aerial-vln maintainers</maintainer>
  <license>MIT</license>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <export><build_type>ament_python</build_type></export>
</package>

# For pip only: builds the interfaces, and lays out the other packages as colcon would.
cmake_minimum_required(VERSION 3.21)
project(aerial_vln NONE)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(C CXX)
  find_package(Python3 COMPONENTS Interpreter Development.Module)
endif()
if(NOT Python3_FOUND)
  message(FATAL_ERROR "The ROS messages need a C++ compiler and Python's headers. "
    "On Debian or Ubuntu: sudo apt install g++ python3-dev")
endif()

set(root "${CMAKE_CURRENT_SOURCE_DIR}/..")

# Each generated C++ file is a few lines behind a second of headers, so they are compiled together.
function(compile_together package)
  foreach(part cpp fastrtps_c fastrtps_cpp)
    set_target_properties(${package}__rosidl_typesupport_${part} PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endforeach()
endfunction()

add_subdirectory("${root}/src/vln_msgs" vln_msgs)
compile_together(vln_msgs)
# These cannot be, since they specialise each other's templates.
target_precompile_headers(vln_msgs__rosidl_typesupport_introspection_cpp PRIVATE
  <algorithm> <array> <memory> <stdexcept> <string> <vector>)
foreach(package airsim_interfaces psdk_interfaces tf2_msgs)
  add_subdirectory("${root}/interfaces/${package}" ${package})
  compile_together(${package})
endforeach()

file(GLOB markers "${root}/src/*/resource/*")
foreach(marker IN LISTS markers)
  cmake_path(GET marker FILENAME package)
  install(FILES "${marker}" DESTINATION share/ament_index/resource_index/packages)
  install(FILES "${root}/src/${package}/package.xml" DESTINATION "share/${package}")

  file(GLOB nodes "${root}/src/${package}/${package}/nodes/[a-z]*.py")
  foreach(file IN LISTS nodes)
    cmake_path(GET file STEM node)
    set(script "${CMAKE_CURRENT_BINARY_DIR}/scripts/${package}/${node}")
    file(WRITE "${script}"
      "#!/bin/sh\nexec \"$(dirname \"$0\")/../../bin/python\" -m ${package}.nodes.${node} \"$@\"\n")
    install(PROGRAMS "${script}" DESTINATION "lib/${package}")
  endforeach()
endforeach()

function(install_system package name)
  install(FILES "${root}/launch/${name}.launch.py" DESTINATION "share/${package}/launch")
  install(FILES "${root}/config/${name}.yaml" DESTINATION "share/${package}/config")
  file(GLOB settings "${root}/config/airsim/${name}*.json")
  install(FILES ${settings} DESTINATION "share/${package}/config/airsim")
endfunction()
install_system(lightvln_node hil)
install_system(aeroduo dual)
install(FILES "${root}/launch/replay.launch.py" DESTINATION share/vln_tools/launch)
install(DIRECTORY "${root}/config/dds/" "${root}/config/rviz/" DESTINATION share/vln_ros/config)
install(DIRECTORY "${root}/config/dji" DESTINATION share/vln_vehicle/config)
install(DIRECTORY "${root}/config/training" "${root}/config/datasets" DESTINATION share/vln_train/config)

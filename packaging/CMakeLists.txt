# For pip only: builds the interfaces, and lays out the other packages as colcon would.
cmake_minimum_required(VERSION 3.21)
project(aerial_vln C CXX)
set(root "${CMAKE_CURRENT_SOURCE_DIR}/..")

add_subdirectory("${root}/src/vln_msgs" vln_msgs)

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
  install(FILES "${root}/config/airsim/${name}.json" DESTINATION "share/${package}/config/airsim")
endfunction()
install_system(lightvln_node hil)
install_system(aeroduo dual)
install(DIRECTORY "${root}/config/training" DESTINATION share/vln_train/config)

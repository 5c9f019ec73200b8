cmake_minimum_required(VERSION 3.21)
project(psdk_interfaces)
include(../interfaces.cmake)

cmake_minimum_required(VERSION 3.21)
project(airsim_interfaces)
include(../interfaces.cmake)

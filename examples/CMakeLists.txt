# Builds the C examples against an installed Tilewright: cmake -S examples -B out -DCMAKE_PREFIX_PATH=<prefix>
cmake_minimum_required(VERSION 3.22)
project(tilewright_examples LANGUAGES C)
find_package(tilewright 0.1 REQUIRED)

add_executable(layer_norm layer_norm.c)
target_link_libraries(layer_norm PRIVATE tilewright::tilewright)

add_executable(own_kernel own_kernel/launch.c)
target_link_libraries(own_kernel PRIVATE tilewright::tilewright)

add_executable(simulator_path simulator_path.c)
target_link_libraries(simulator_path PRIVATE tilewright::tilewright)

cmake_minimum_required(VERSION 3.21)
project(Lineup VERSION 0.1.0 DESCRIPTION "The Lineup matchmaker's client for games and game servers" LANGUAGES CXX)

option(LINEUP_CURL "Build Lineup::curl, the transport over libcurl" ON)
option(LINEUP_INSTALL "Install the package" ${PROJECT_IS_TOP_LEVEL})
option(LINEUP_TESTS "Build the unit tests and the scenarios' driver" OFF)

include(GNUInstallDirs)

function(lineup_library name)
  add_library(lineup_${name} STATIC ${ARGN})
  add_library(Lineup::${name} ALIAS lineup_${name})
  # An engine's module is often a shared library.
  set_target_properties(lineup_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(lineup_${name} PUBLIC cxx_std_17)
  target_include_directories(lineup_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(MSVC)
    target_compile_options(lineup_${name} PRIVATE /bigobj)
  endif()
  if(LINEUP_INSTALL)
    install(TARGETS lineup_${name} EXPORT LineupTargets)
  endif()
endfunction()

lineup_library(client
  src/codec.cpp src/held_match.cpp src/link.cpp src/loop.cpp src/match.cpp src/player.cpp src/player_state.cpp
  src/regions.cpp src/request.cpp src/searching.cpp src/server.cpp src/sse.cpp src/value.cpp src/wire.cpp)
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 REQUIRED)
endif()
# Only its headers are used, so the installed package does not depend on it.
target_include_directories(lineup_client SYSTEM PRIVATE $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)

if(LINEUP_CURL)
  lineup_library(curl src/curl_transport.cpp)
  if(NOT TARGET CURL::libcurl)
    find_package(CURL 7.80 REQUIRED)
  endif()
  target_link_libraries(lineup_curl PUBLIC lineup_client PRIVATE CURL::libcurl $<$<PLATFORM_ID:Windows>:ws2_32>)
endif()

if(LINEUP_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Lineup)
  configure_package_config_file(cmake/LineupConfig.cmake.in LineupConfig.cmake INSTALL_DESTINATION ${package_dir})
  write_basic_package_version_file(LineupConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(EXPORT LineupTargets NAMESPACE Lineup:: DESTINATION ${package_dir})
  install(FILES ${PROJECT_BINARY_DIR}/LineupConfig.cmake ${PROJECT_BINARY_DIR}/LineupConfigVersion.cmake DESTINATION ${package_dir})
  install(DIRECTORY include/lineup TYPE INCLUDE)
endif()

if(LINEUP_TESTS)
  enable_testing()
  add_executable(lineup_driver driver/main.cpp)
  target_link_libraries(lineup_driver PRIVATE Lineup::curl)
  add_executable(lineup_tests tests/unit.cpp)
  target_link_libraries(lineup_tests PRIVATE Lineup::client)
  add_test(NAME unit COMMAND lineup_tests)
endif()

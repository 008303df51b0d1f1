find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, from Debian's libjs-chart.js")
file(GLOB assets CONFIGURE_DEPENDS assets/*)
list(APPEND assets ${CHART_JS} ${PROJECT_SOURCE_DIR}/web/api/openapi.json)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${assets}" -DOUTPUT=embedded.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${assets} embed.cmake
  VERBATIM)

forager_library(dashboard PUBLIC forager_http)
target_sources(forager_dashboard PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)

// The files built into the binary: the dashboard's assets, Chart.js and openapi.json.
#pragma once

#include <optional>
#include <string_view>

namespace forager {

std::optional<std::string_view> embedded_file(std::string_view name);

}  // namespace forager

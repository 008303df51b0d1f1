// Saves and loads a filter in pieces, so that no copy of a large one is made.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <filterlib/filter.hpp>

namespace forager::sets {

// Each piece is at most 256 KiB.
void save_in_pieces(const filterlib::Filter& filter, filterlib::SaveOptions options,
                    const std::function<void(std::string_view)>& take);

// `next` gives each piece in turn, and then an empty one. Throws as filterlib::load_any does.
std::unique_ptr<filterlib::Filter> load_in_pieces(const filterlib::LoadOptions& options,
                                                  const std::function<std::string_view()>& next);

}  // namespace forager::sets

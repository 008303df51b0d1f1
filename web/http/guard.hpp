// Decides from a request's head whether it may be served.
//
// A page from another site can make the user's browser send requests here. They carry that site as their
// Origin or, if it has pointed its own name at this machine, as their Host. With a token any Host will do,
// since such a page cannot know the token.
#pragma once

#include <cstdint>

#include "web/http/message.hpp"

namespace forager::http {

// Open routes hold no data and need no token.
enum class Access : std::uint8_t { guarded, open };

// The refusal, if there is one. `token` is empty when the service has none.
std::optional<Response> guard(const Request& request, std::string_view token, Access access);

}  // namespace forager::http

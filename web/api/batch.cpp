#include "web/api/batch.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <fmt/core.h>

#include "base/ascii.hpp"

namespace forager::api {
namespace {

namespace json = boost::json;
using json::error_code;

[[noreturn]] void refuse_shape() {
  throw http::Refusal(400, R"(the body must be {"urls": [...]}, {"keys": [...]}, or one URL a line)");
}

std::string_view without_byte_order_mark(std::string_view body) {
  return body.starts_with("\uFEFF") ? body.substr(3) : body;
}

// Takes the parser's events, so that no document is built and most strings are never copied.
class ListHandler {
 public:
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  explicit ListHandler(const ItemSink& sink) : sink_(&sink) {}

  bool on_object_begin(error_code& /*error*/) { return step(Place::outside, Place::in_object); }
  bool on_array_begin(error_code& /*error*/) { return step(Place::after_name, Place::in_list); }
  bool on_array_end(std::size_t /*size*/, error_code& /*error*/) {
    return step(Place::in_list, Place::after_list);
  }
  bool on_object_end(std::size_t /*size*/, error_code& /*error*/) {
    return step(Place::after_list, Place::done);
  }

  bool on_key_part(json::string_view part, std::size_t /*size*/, error_code& /*error*/) { return keep(part); }
  bool on_key(json::string_view last, std::size_t /*size*/, error_code& /*error*/) {
    keep(last);
    if (parts_ != "urls" && parts_ != "keys") refuse_shape();
    kind_ = parts_ == "urls" ? ItemKind::url : ItemKind::key;
    parts_.clear();
    return step(Place::in_object, Place::after_name);
  }

  bool on_string_part(json::string_view part, std::size_t /*size*/, error_code& /*error*/) {
    return keep(part);
  }
  bool on_string(json::string_view last, std::size_t /*size*/, error_code& /*error*/) {
    if (parts_.empty()) return item(last);
    keep(last);
    item(parts_);
    parts_.clear();
    return true;
  }

  bool on_int64(std::int64_t /*value*/, json::string_view /*text*/, error_code& /*error*/) { return other(); }
  bool on_uint64(std::uint64_t /*value*/, json::string_view /*text*/, error_code& /*error*/) {
    return other();
  }
  bool on_double(double /*value*/, json::string_view /*text*/, error_code& /*error*/) { return other(); }
  bool on_bool(bool /*value*/, error_code& /*error*/) { return other(); }
  bool on_null(error_code& /*error*/) { return other(); }

  static bool on_document_begin(error_code& /*error*/) { return true; }
  static bool on_document_end(error_code& /*error*/) { return true; }
  static bool on_number_part(json::string_view /*part*/, error_code& /*error*/) { return true; }
  static bool on_comment_part(json::string_view /*part*/, error_code& /*error*/) { return true; }
  static bool on_comment(json::string_view /*last*/, error_code& /*error*/) { return true; }

 private:
  enum class Place : std::uint8_t { outside, in_object, after_name, in_list, after_list, done };

  bool step(Place from, Place to) {
    if (place_ != from) refuse_shape();
    place_ = to;
    return true;
  }

  bool keep(std::string_view part) {
    parts_ += part;
    return true;
  }

  bool item(std::string_view text) {
    if (place_ != Place::in_list) refuse_shape();
    (*sink_)(kind_, text);
    return true;
  }

  bool other() {
    if (kind_ == ItemKind::key) throw http::Refusal(400, R"("keys" must be a list of strings)");
    return item("");
  }

  const ItemSink* sink_;
  Place place_ = Place::outside;
  ItemKind kind_ = ItemKind::url;
  std::string parts_;
};

void read_json(std::string_view body, const ItemSink& sink) {
  json::parse_options options;
  options.allow_invalid_utf8 = true;  // A URL's stray bytes are escaped, and a key is opaque.
  json::basic_parser<ListHandler> parser(options, sink);
  error_code error;
  const std::size_t used = parser.write_some(false, body.data(), body.size(), error);
  if (!error && used < body.size()) error = json::error::extra_data;
  if (error) throw http::Refusal(400, fmt::format("not valid JSON at byte {}: {}", used, error.message()));
}

void read_lines(std::string_view body, const ItemSink& sink) {
  const char line_end = body.find('\n') == std::string_view::npos ? '\r' : '\n';
  while (!body.empty()) sink(ItemKind::url, ascii::trim(ascii::take_until(body, line_end)));
}

bool is_json(const http::Request& request) {
  const std::string_view body = ascii::trim(without_byte_order_mark(request.body));
  return ascii::istarts_with(request.content_type, "application/json") || body.starts_with('{') ||
         body.starts_with('[');
}

}  // namespace

void read_batch(const http::Request& request, std::size_t max_items, const ItemSink& sink) {
  std::size_t count = 0;
  const ItemSink counted = [&](ItemKind kind, std::string_view text) {
    if (++count > max_items) {
      throw http::Refusal(413,
                          fmt::format("the batch has more than {} items (service.max_batch)", max_items));
    }
    sink(kind, text);
  };
  (is_json(request) ? read_json : read_lines)(without_byte_order_mark(request.body), counted);
}

void write_invalid(JsonWriter& json, std::size_t position, std::string_view problem) {
  json.begin_object().field("index", position).field("error", problem).end_object();
}

}  // namespace forager::api

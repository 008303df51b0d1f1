#include "crawler/content/extract.hpp"

#include "crawler/content/boilerplate.hpp"
#include "crawler/content/render.hpp"
#include "crawler/content/tree.hpp"

namespace forager::content {

std::string extract(std::string_view html, const Url& url, Style style, Encoding encoding) {
  Document document(html);
  const UrlResult base = Url::parse(document.base_href(), &url, encoding);
  return render(main_content(document.root()), base ? *base : url, encoding, style);
}

}  // namespace forager::content

// Prints the URLs that are new, saves the filter, and asks the saved one about two more.
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include <filterlib/scalable_bloom.hpp>

int main() try {
  // Starts with room for 1,000 keys, and errs at most 1% of the time however far it grows.
  filterlib::ScalableBloom seen(1000, 0.01);

  const std::vector<std::string> urls{"https://example.org/a", "https://example.org/b",
                                      "https://example.org/a"};
  std::vector<filterlib::Outcome> outcomes(urls.size());
  seen.test_and_insert(urls, outcomes);
  for (std::size_t i = 0; i < urls.size(); ++i)
    if (outcomes[i] == filterlib::Outcome::added) std::cout << "new: " << urls[i] << '\n';

  seen.save("seen.filter");
  const auto loaded = filterlib::load<filterlib::ScalableBloom>("seen.filter");
  for (const char* url : {"https://example.org/b", "https://example.org/c"})
    std::cout << (loaded.may_contain(url) ? "maybe: " : "no: ") << url << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

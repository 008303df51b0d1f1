// Gives libFuzzer one target. It passes over arguments that start with two dashes, so these are ours:
//
//   fuzzer --list                                       names the targets
//   fuzzer --target=NAME --samples=FOLDER [ARGUMENT...]  writes its samples there, then runs it
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

namespace forager::fuzz {
namespace {

Target chosen;

std::optional<std::string_view> option(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return std::nullopt;
}

void choose_target(std::span<char*> arguments) {
  const std::vector<Target> all = targets();
  const auto found = std::ranges::find(all, option(arguments, "--target=").value_or(""), &Target::name);
  if (found == all.end()) {
    const bool asked = option(arguments, "--list").has_value();
    if (!asked) fmt::print(stderr, "The target must be one of:\n");
    for (const Target& target : all) fmt::print(asked ? stdout : stderr, "{}\n", target.name);
    std::exit(asked ? 0 : 2);
  }
  chosen = *found;
  if (const auto folder = option(arguments, "--samples=")) {
    std::filesystem::create_directories(*folder);
    int number = 0;
    for (const std::string& sample : chosen.samples())
      test::write_file(fmt::format("{}/sample-{}", *folder, ++number), sample);
  }
}

}  // namespace
}  // namespace forager::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's interface
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  forager::fuzz::choose_target({*argv, static_cast<std::size_t>(*argc)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  forager::fuzz::chosen.check({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)

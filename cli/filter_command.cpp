#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <functional>
#include <iterator>
#include <new>

#include <fmt/format.h>

#include <filterlib/filterlib.hpp>

#include "base/ascii.hpp"
#include "base/error.hpp"
#include "base/json_writer.hpp"
#include "base/line_reader.hpp"
#include "base/log.hpp"
#include "cli/command.hpp"
#include "cli/figures.hpp"

namespace forager::cli {
namespace {

using namespace filterlib;

constexpr double default_error_rate = 0.01;

// Calls visit(std::type_identity<the filter's class>) for each kind, in the order they are shown.
template <typename Visit>
void for_each_kind(Visit visit) {
  [&]<typename... F>(std::type_identity<F>... kinds) { (visit(kinds), ...); }(
      std::type_identity<ClassicBloom>(), std::type_identity<BlockedBloom>(),
      std::type_identity<ScalableBloom>(), std::type_identity<CountingBloom>(),
      std::type_identity<DeletableBloom>(), std::type_identity<CuckooFilter>(),
      std::type_identity<FuseFilter>());
}

template <typename F>
constexpr bool grows = requires(F filter) { filter.bytes(); };

double error_rate(const Arguments& arguments) {
  const double rate = arguments.number("--error-rate").value_or(default_error_rate);
  if (rate < min_error_rate || rate > max_error_rate)
    throw UsageError("--error-rate must be from 1e-12 to 0.5; one in a hundred is 0.01 or 1%");
  return rate;
}

std::optional<std::uint64_t> capacity(const Arguments& arguments) {
  const auto count = arguments.count("--capacity");
  if (count && (*count < 1 || *count > max_capacity)) throw UsageError("--capacity must be from 1 to 2^40");
  return count;
}

// A final line ending is not part of the secret: editors add and convert them.
std::optional<Secret> secret(const Arguments& arguments) {
  const auto path = arguments.text("--secret-file");
  if (!path) return std::nullopt;
  std::ifstream file(*path, std::ios::binary);
  std::string bytes(4097, '\0');
  bytes.resize(static_cast<std::size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
  if (!file.eof() && bytes.empty()) throw_errno("cannot read " + *path);
  if (!file.eof()) throw UsageError(*path + " is too long for a secret: the limit is 4096 bytes");
  bytes.erase(bytes.find_last_not_of("\r\n") + 1);
  if (bytes.empty()) throw UsageError(*path + " is empty; fill it with `openssl rand -hex 32`");
  return Secret::derive(bytes);
}

using Batch = std::span<const std::string_view>;

// Calls visit(keys) for the lines of the FILE arguments, trimmed, without the blank ones.
void for_each_batch(const Arguments& arguments, const std::function<void(Batch)>& visit) {
  std::vector<std::string_view> keys;
  for (const std::string& path : arguments.input_files()) {
    LineReader reader(path);
    while (const auto line = reader.next()) {
      if (line->too_long)
        throw forager::Error(
            fmt::format("{}, line {}: a key is limited to 1 MiB", reader.name(), line->number));
      if (const std::string_view key = ascii::trim(line->text); !key.empty()) keys.push_back(key);
      if (reader.buffered() && keys.size() < 4096) continue;
      visit(keys);
      keys.clear();
      if (reader.may_block()) std::fflush(stdout);
    }
    visit(keys);
    keys.clear();
  }
}

// The most that an estimate of `count` keys is likely to be off by.
std::uint64_t estimate_margin(std::uint64_t count) {
  return count / 50 + static_cast<std::uint64_t>(4 * std::sqrt(static_cast<double>(count)));
}

// An overfull filter of fixed size would quietly miss its error rate.
template <typename F>
void require_fit(const F& filter, std::string_view advice) {
  const Info info = filter.info();
  // With every bit set, the estimate is only a lower bound.
  const bool overfull =
      info.items > info.capacity + estimate_margin(info.capacity) || info.stages[0].fill == 1;
  if (grows<F> || !overfull) return;
  throw forager::Error(
      fmt::format("the filter was sized for {} keys and has more, so it would err {:.3g}% of "
                  "the time; {}",
                  info.capacity, 100 * info.predicted_error_rate, advice));
}

template <typename F>
void add(F& filter, Keys keys) {
  if constexpr (std::is_same_v<F, ScalableBloom> || std::is_same_v<F, CuckooFilter>) {
    std::vector<Outcome> outcomes(keys.size());
    if constexpr (std::is_same_v<F, CuckooFilter>) {
      filter.insert(keys, outcomes);
    } else {
      filter.test_and_insert(keys, outcomes);
    }
    if (std::ranges::count(outcomes, Outcome::full) != 0) throw FullError("the filter cannot grow further");
  } else {
    filter.insert(keys);
  }
}

template <typename F>
F make(std::uint64_t count, double rate, const Hasher& hasher) {
  if constexpr (std::is_constructible_v<F, std::uint64_t, double, Hasher>) {
    return F(count, rate, hasher);
  } else {
    return F(count, rate, {}, hasher);
  }
}

// Rather too many than too few.
std::uint64_t distinct(const std::vector<std::uint64_t>& hashes) {
  BlockedBloom sketch(hashes.size() + 1000, default_error_rate);
  sketch.insert(hashes);
  const std::uint64_t estimate = sketch.estimated_count();
  return std::max<std::uint64_t>(1, std::min(hashes.size(), estimate + estimate_margin(estimate)));
}

template <typename F>
F build(const Arguments& arguments) {
  const double rate = error_rate(arguments);
  const auto key = secret(arguments);
  const Hasher hasher = key ? Hasher(*key) : Hasher();
  const auto count = capacity(arguments);
  if constexpr (!std::is_same_v<F, FuseFilter>) {
    if (count) {
      F filter = make<F>(*count, rate, hasher);
      for_each_batch(arguments, [&](Batch keys) { add(filter, keys); });
      require_fit(filter, "raise --capacity, or leave it out");
      return filter;
    }
  }
  std::vector<std::uint64_t> hashes;
  for_each_batch(arguments, [&](Batch keys) {
    for (const std::string_view text : keys) hashes.push_back(hasher.hash(text));
  });
  if constexpr (std::is_same_v<F, FuseFilter>) {
    return F(hashes, rate, hasher);
  } else {
    F filter = make<F>(distinct(hashes), rate, hasher);
    add(filter, hashes);
    return filter;
  }
}

// `-o urls.txt`, or `-o *.txt`, is a slip that would destroy the keys.
void require_replaceable(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored) || std::filesystem::is_empty(path, ignored)) return;
  if (!is_filter_file(path)) throw UsageError(path + " exists and is not a filter; remove it, or change -o");
}

void save(const Filter& filter, const Arguments& arguments) {
  filter.save(*arguments.text("--output"), {.compress = arguments.has("--compress")});
}

void run_plan(const Arguments& arguments) {
  const std::uint64_t count = *capacity(arguments);
  const double rate = error_rate(arguments);
  constexpr std::array<std::string_view, 7> uses{
      "fixed size",        "fixed size, fastest",    "grows, thread-safe",      "grows, removes, counts",
      "removes most keys", "grows, removes, counts", "built once from all keys"};
  fmt::print("{:<10}{:>12}{:>12}  {}\n", "kind", "memory", "bits/key", "use");
  for_each_kind([&]<typename F>(std::type_identity<F> /*kind*/) {
    try {
      const std::uint64_t bytes = F::bytes_for(count, rate);
      fmt::print("{:<10}{:>12}{:>12.1f}  {}\n", name(F::static_kind), rounded_size(bytes, 4),
                 8 * static_cast<double>(bytes) / static_cast<double>(count),
                 uses.at(static_cast<std::size_t>(F::static_kind) - 1));
    } catch (const ArgumentError&) {
      fmt::print("{:<10}{:>12}{:>12}  cannot meet this rate\n", name(F::static_kind), "-", "-");
    }
  });
}

void run_build(const Arguments& arguments) {
  require_replaceable(*arguments.text("--output"));
  const std::string kind = arguments.text("--kind").value_or("blocked");
  for_each_kind([&]<typename F>(std::type_identity<F> /*kind*/) {
    if (name(F::static_kind) == kind) save(build<F>(arguments), arguments);
  });
}

void run_query(const Arguments& arguments) {
  const auto filter = load_any(*arguments.text("FILTER"), {.secret = secret(arguments)});
  const std::uint8_t wanted = arguments.has("--absent") ? 0 : 1;
  const bool print = !arguments.has("--count");
  std::uint64_t matches = 0;
  std::vector<std::uint8_t> found;
  std::string lines;
  for_each_batch(arguments, [&](Batch keys) {
    found.resize(keys.size());
    filter->may_contain(keys, found);
    matches += static_cast<std::uint64_t>(std::ranges::count(found, wanted));
    lines.clear();
    for (std::size_t i = 0; print && i < keys.size(); ++i)
      if (found[i] == wanted) lines.append(keys[i]).push_back('\n');
    if (std::fwrite(lines.data(), 1, lines.size(), stdout) != lines.size())
      throw_errno("cannot write to standard output");
  });
  if (!print) fmt::print("{}\n", matches);
}

template <typename F>
void merge_into(F& filter, std::span<const std::string> paths, const LoadOptions& options) {
  constexpr std::string_view advice =
      "build each part with the same options, and a --capacity for all the keys";
  const double rate = filter.info().error_rate;
  for (const std::string& path : paths) {
    try {
      filter.merge(load<F>(path, options));
    } catch (const ArgumentError& error) {
      throw forager::Error(fmt::format("{}: {}; {}", path, error.what(), advice));
    }
  }
  require_fit(filter, advice);
  if (const double bound = filter.info().error_rate; bound > rate)
    log::warning("merging raised the error rate's bound from {:.3g}% to {:.3g}%", 100 * rate, 100 * bound);
}

void run_merge(const Arguments& arguments) {
  require_replaceable(*arguments.text("--output"));
  const std::span paths = arguments.list("FILTER");
  const LoadOptions options{.secret = secret(arguments)};
  const auto first = load_any(paths[0], options);
  if (first->kind() == Kind::fuse)
    throw forager::Error("fuse filters cannot be merged; build one from all the keys");
  for_each_kind([&]<typename F>(std::type_identity<F> /*kind*/) {
    if constexpr (!std::is_same_v<F, FuseFilter>) {
      if (auto* filter = dynamic_cast<F*>(first.get())) merge_into(*filter, paths.subspan(1), options);
    }
  });
  save(*first, arguments);
}

std::string to_json(const Filter& filter, const Info& info) {
  std::string text;
  JsonWriter json(text);
  const auto figures = [&](const auto& part) {
    json.field("capacity", part.capacity).field("items", part.items).field("bytes", part.bytes);
    json.field("predicted_error_rate", part.predicted_error_rate);
  };
  json.begin_object().field("kind", name(filter.kind())).field("keyed", filter.hasher().keyed());
  json.field("error_rate", info.error_rate);
  figures(info);
  json.key("stages").begin_array();
  for (const StageInfo& stage : info.stages) {
    json.begin_object();
    figures(stage);
    json.field("fill", stage.fill).end_object();
  }
  json.end_array().end_object();
  return text;
}

void run_info(const Arguments& arguments) {
  const auto filter = load_any(*arguments.text("FILTER"), {.secret = secret(arguments)});
  const Info info = filter->info();
  if (arguments.has("--json")) {
    fmt::print("{}\n", to_json(*filter, info));
    return;
  }
  fmt::print(
      "kind        {}{}\nkeys        {} of {}\nmemory      {}\nerror rate  {:.3g}% now, sized for {:.3g}%\n",
      name(filter->kind()), filter->hasher().keyed() ? ", keyed" : "", info.items, info.capacity,
      rounded_size(info.bytes), 100 * info.predicted_error_rate, 100 * info.error_rate);
  for (std::size_t i = 0; i < info.stages.size(); ++i) {
    const StageInfo& stage = info.stages[i];
    fmt::print("stage {:<6}{} of {} keys, {}, {:.1f}% filled\n", i + 1, stage.items, stage.capacity,
               rounded_size(stage.bytes), 100 * stage.fill);
  }
}

template <void (*Action)(const Arguments&)>
int run(const Arguments& arguments, const Settings& /*settings*/) {
  try {
    Action(arguments);
  } catch (const ArgumentError& error) {
    throw UsageError(error.what());
  } catch (const std::bad_alloc&) {
    throw forager::Error("not enough memory for the filter; 'forager filter plan' shows what it needs");
  }
  return 0;
}

}  // namespace

Command filter_command() {
  const Option rate{"-p,--error-rate", "The share of absent keys that may be called present (0.01).", "RATE"};
  const Option output{"-o,--output", "The filter file to write. It is replaced atomically.", "FILE", true};
  const Option compress{"--compress", "Compress the file with zstd; it pays for a filter far from full."};
  const Option secret_file{"--secret-file", "A file that holds the secret of a keyed filter.", "FILE"};
  const Option filter{.names = "FILTER", .help = "A filter file.", .required = true};
  const Option files{.names = "FILE", .help = "Keys, one a line; standard input if none or -.", .many = true};
  return {
      .name = "filter",
      .summary = "Plan, build, query and merge Bloom, cuckoo and fuse filters",
      .details =
          "A filter never forgets a key, but may claim one that it was not given. Keys are lines, without "
          "surrounding white space; URLs are not normalised. For exact answers use 'forager dedup'.",
      .subcommands = {
          {.name = "plan",
           .summary = "Print the memory that each kind of filter needs",
           .examples = {"forager filter plan -n 100,000,000 -p 0.1%"},
           .options = {{"-n,--capacity", "The number of keys.", "N", true}, rate},
           .run = run<run_plan>},
          {.name = "build",
           .summary = "Build a filter from keys",
           .examples = {"forager filter build -o seen.filter urls.txt"},
           .options = {files,
                       output,
                       {"--kind", "The kind of filter (blocked).",
                        "classic|blocked|scalable|counting|deletable|cuckoo|fuse"},
                       {"-n,--capacity",
                        "The keys to size it for. Without it they are counted first, at 8 bytes a line.",
                        "N"},
                       rate,
                       compress,
                       secret_file},
           .run = run<run_build>},
          {.name = "query",
           .summary = "Print the keys that a filter may contain",
           .examples = {"forager filter query seen.filter --absent more-urls.txt"},
           .options = {filter,
                       files,
                       {"--absent", "Print the keys that it certainly lacks instead."},
                       {"--count", "Print only how many there are."},
                       secret_file},
           .run = run<run_query>},
          {.name = "merge",
           .summary = "Unite filters that were built with the same options",
           .examples = {"forager filter merge -o all.filter part1.filter part2.filter"},
           .options = {{.names = "FILTER", .help = "The filter files.", .required = true, .many = true},
                       output,
                       compress,
                       secret_file},
           .run = run<run_merge>},
          {.name = "info",
           .summary = "Check a filter file and describe it",
           .examples = {"forager filter info seen.filter --json"},
           .options = {filter, {"--json", "Print JSON."}, secret_file},
           .run = run<run_info>},
      }};
}

}  // namespace forager::cli

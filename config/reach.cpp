#include "config/reach.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "config/fields.hpp"
#include "config/load.hpp"

namespace forager::config {
namespace {

constexpr std::array<std::string_view, 7> reach_keys{
    "crawl.scope",      "crawl.max_depth",      "crawl.include", "crawl.exclude",
    "crawl.requisites", "crawl.check_external", "crawl.sitemaps"};

std::vector<Field> reach_of(Settings& settings) {
  const Field root = fields_of(settings);
  std::vector<Field> fields;
  for (const Field* field : leaves(root)) {
    if (std::ranges::count(reach_keys, field->key) > 0) fields.push_back(*field);
  }
  return fields;
}

std::filesystem::path file_of(const Settings& settings) {
  return std::filesystem::path(settings.data_dir) / "reach.yaml";
}

std::optional<Settings> last_run(const Settings& settings) {
  if (!std::filesystem::exists(file_of(settings))) return std::nullopt;
  return load(file_of(settings).string());
}

// As --set would take it.
std::string entry(const Field& field) {
  const std::string values = fmt::to_string(fmt::join(field.values(), ", "));
  return field.key + "=" + (field.shape == Shape::list ? "[" + values + "]" : values);
}

void sync(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || ::fsync(file.get()) != 0) throw_errno("cannot write " + path.string());
}

void save(const std::filesystem::path& path, const std::vector<Field>& fields) {
  YAML::Emitter yaml;
  yaml << YAML::Comment("The last run's reach, format 1. A run that names no seed starts from it.")
       << YAML::BeginMap;
  for (const Field& field : fields) {
    yaml << YAML::Key << field.key << YAML::Value;
    if (field.shape == Shape::list) {
      yaml << YAML::Flow << field.values();
    } else {
      yaml << field.values().front();
    }
  }
  yaml << YAML::EndMap;
  const std::string draft = path.string() + ".new";
  if (!(std::ofstream(draft) << yaml.c_str() << '\n' << std::flush)) throw_errno("cannot write " + draft);
  sync(draft);
  std::filesystem::rename(draft, path);
  sync(path.parent_path());
}

}  // namespace

TextList recall_reach(Settings& settings) {
  if (!settings.cluster.url.empty()) return {};
  std::optional<Settings> last = last_run(settings);
  if (!last) return {};
  const std::vector<Field> now = reach_of(settings);
  const std::vector<Field> before = reach_of(*last);
  TextList recalled;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (settings.was_set(now[i].key) || now[i].values() == before[i].values()) continue;
    for (const std::string& value : before[i].values()) now[i].assign(value);
    recalled.push_back(entry(now[i]));
  }
  return recalled;
}

TextList keep_reach(Settings settings) {
  if (!settings.cluster.url.empty()) return {};
  const std::vector<Field> now = reach_of(settings);
  TextList replaced;
  try {
    if (std::optional<Settings> last = last_run(settings)) {
      const std::vector<Field> before = reach_of(*last);
      for (std::size_t i = 0; i < now.size(); ++i) {
        if (now[i].values() != before[i].values()) replaced.push_back(entry(before[i]));
      }
      if (replaced.empty()) return {};
    }
  } catch (const UsageError& damage) {
    log::warning("{}; the file is replaced", damage.what());
  }
  save(file_of(settings), now);
  return replaced;
}

}  // namespace forager::config

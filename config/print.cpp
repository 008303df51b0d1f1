#include "config/print.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include "base/ascii.hpp"
#include "config/fields.hpp"
#include "config/settings.hpp"

namespace forager::config {
namespace {

// Always quoted, so that no YAML reader takes "off" for a bool or "007" for a number.
std::string quoted_text(const std::string& text) {
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << text;
  return emitter.c_str();
}

bool is_empty(const Field& field) {
  if (field.shape == Shape::map) return field.map->empty();
  if (field.shape == Shape::records) return field.records().empty();
  const TextList values = field.values();
  return values.empty() || (field.shape == Shape::scalar && values.front().empty());
}

std::string yaml_of(const Field& field, const std::string& indent);

// Everything after the colon.
std::string yaml_value(const Field& field, const std::string& indent) {
  if (field.shape == Shape::scalar) {
    const std::string value = field.values().front();
    return fmt::format(" {}\n", field.type == "text" ? quoted_text(value) : value);
  }
  if (is_empty(field)) return field.shape == Shape::map ? " {}\n" : " []\n";
  std::string text = "\n";
  if (field.shape == Shape::list) {
    for (const std::string& item : field.values())
      text += fmt::format("{}  - {}\n", indent, quoted_text(item));
  } else if (field.shape == Shape::map) {
    for (const auto& [name, value] : *field.map) {
      text += fmt::format("{}  {}: {}\n", indent, quoted_text(name), quoted_text(value));
    }
  } else {
    for (const Field& record : field.records()) {
      const std::size_t dash = text.size() + indent.size() + 2;
      for (const Field& part : record.children) text += yaml_of(part, indent + "    ");
      text[dash] = '-';
    }
  }
  return text;
}

std::string yaml_of(const Field& field, const std::string& indent) {
  if (field.about.secret && !is_empty(field)) return fmt::format("{}# {}: (hidden)\n", indent, field.name);
  return fmt::format("{}{}:{}", indent, field.name, yaml_value(field, indent));
}

std::string commented_yaml(const Field& section, const std::string& indent) {
  std::string text;
  for (const Field& field : section.children) {
    if (indent.empty()) text += '\n';
    text += wrap(field.about.help, indent + "# ", 100);
    text += field.shape == Shape::section
                ? fmt::format("{}{}:\n{}", indent, field.name, commented_yaml(field, indent + "  "))
                : yaml_of(field, indent);
  }
  return text;
}

std::string type_cell(const Field& field) {
  const About& about = field.about;
  std::string cell;
  for (const char c : field.type) cell += c == '|' ? std::string(", ") : std::string(1, c);
  if (!about.unit.empty() && about.unit != "bytes") cell += fmt::format(" ({})", about.unit);
  if (!about.min.empty()) cell += fmt::format(", from {}", about.min);
  if (!about.max.empty()) cell += fmt::format("{} to {}", about.min.empty() ? ", up" : "", about.max);
  return about.secret ? cell + ", secret" : cell;
}

std::string reference_rows(const Field& field, const std::string& name, bool in_record) {
  std::string initial;
  if (in_record && field.about.required) {
    initial = "required";
  } else if (field.shape == Shape::scalar && !is_empty(field)) {
    initial = fmt::format("`{}`", field.values().front());
  }
  std::string_view names = field.about.flag;
  std::string givers;
  for (const std::string_view giver : {ascii::take_until(names, ','), field.about.env}) {
    if (!giver.empty()) givers += fmt::format("{}`{}`", givers.empty() ? "" : ", ", giver);
  }
  std::string rows = fmt::format("| `{}` | {} | {} | {} | {} |\n", name, type_cell(field), initial, givers,
                                 field.about.help);
  if (field.shape == Shape::records) {
    for (const Field& part : field.add_record().children) {
      rows += reference_rows(part, fmt::format("{}[].{}", name, part.name), true);
    }
  }
  return rows;
}

}  // namespace

std::string to_yaml(Settings settings) {
  return "# Forager's settings. Load this file with -c FILE.\n" + commented_yaml(fields_of(settings), "");
}

std::string reference() {
  constexpr std::string_view head = "| Key | Type | Default | Flag | Meaning |\n|---|---|---|---|---|\n";
  Settings defaults;
  std::string top = fmt::format("## Top level\n\n{}", head);
  std::string sections;
  for (const Field& field : fields_of(defaults).children) {
    if (field.shape != Shape::section) {
      top += reference_rows(field, field.key, false);
      continue;
    }
    sections += fmt::format("\n## {}\n\n{}\n\n{}", field.key, field.about.help, head);
    for (const Field* leaf : leaves(field)) sections += reference_rows(*leaf, leaf->key, false);
  }
  return top + sections;
}

std::string wrap(std::string_view text, std::string_view prefix, std::size_t width) {
  const std::size_t room = width - prefix.size();
  std::string lines;
  while (!text.empty()) {
    std::size_t end = text.size() > room ? text.rfind(' ', room) : text.size();
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    lines += fmt::format("{}{}\n", prefix, text.substr(0, end));
    text = ascii::trim(text.substr(end));
  }
  return lines;
}

}  // namespace forager::config

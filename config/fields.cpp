#include "config/fields.hpp"

#include <concepts>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "base/ascii.hpp"
#include "config/settings.hpp"
#include "config/values.hpp"

namespace forager::config {
namespace {

[[noreturn]] void refuse(std::string_view text, const About& about, std::string_view problem) {
  throw BadValue(about.secret ? fmt::format("the value {}", problem) : fmt::format("'{}' {}", text, problem));
}

template <typename T>
T read_bounded(std::string_view text, const About& about, std::optional<T> (*parse)(std::string_view),
               std::string_view hint) {
  const std::optional<T> value = parse(text);
  if (!value) refuse(text, about, fmt::format("is not {}", hint));
  if (!about.min.empty() && *value < parse(about.min).value()) {
    refuse(text, about, fmt::format("is below the minimum, {}", about.min));
  }
  if (!about.max.empty() && *value > parse(about.max).value()) {
    refuse(text, about, fmt::format("is above the maximum, {}", about.max));
  }
  return *value;
}

// How one type of scalar is named, read and written.
template <typename T>
struct Codec;

template <>
struct Codec<bool> {
  static std::string type(const About& /*about*/) { return "bool"; }
  static bool read(std::string_view text, const About& about) {
    return read_bounded(text, about, parse_bool, bool_hint);
  }
  static std::string write(bool value, const About& /*about*/) { return value ? "true" : "false"; }
};

template <std::integral T>
struct Codec<T> {
  static bool is_size(const About& about) { return about.unit.starts_with("bytes"); }
  static std::string type(const About& about) { return is_size(about) ? "size" : "count"; }
  static T read(std::string_view text, const About& about) {
    const std::uint64_t value = is_size(about) ? read_bounded(text, about, parse_size, size_hint)
                                               : read_bounded(text, about, parse_count, count_hint);
    if (!std::in_range<T>(value)) {
      refuse(text, about, fmt::format("is above the maximum, {}", std::numeric_limits<T>::max()));
    }
    return static_cast<T>(value);
  }
  static std::string write(T value, const About& about) {
    return is_size(about) ? format_size(value) : std::to_string(value);
  }
};

template <>
struct Codec<double> {
  static std::string type(const About& /*about*/) { return "number"; }
  static double read(std::string_view text, const About& about) {
    return read_bounded(text, about, parse_number, number_hint);
  }
  static std::string write(double value, const About& /*about*/) { return fmt::format("{}", value); }
};

template <>
struct Codec<Duration> {
  static std::string type(const About& /*about*/) { return "duration"; }
  static Duration read(std::string_view text, const About& about) {
    return read_bounded(text, about, parse_duration, duration_hint);
  }
  static std::string write(Duration value, const About& /*about*/) { return format_duration(value); }
};

template <>
struct Codec<std::string> {
  static std::string type(const About& /*about*/) { return "text"; }
  static std::string read(std::string_view text, const About& about) {
    check_text(text, about);
    return std::string(text);
  }
  static std::string write(const std::string& value, const About& /*about*/) { return value; }
};

template <typename T>
  requires std::is_enum_v<T>
struct Codec<T> {
  static std::string type(const About& about) { return std::string(about.choices); }
  static T read(std::string_view text, const About& about) {
    std::string_view choices = about.choices;
    for (int index = 0; !choices.empty(); ++index) {
      if (ascii::iequals(ascii::take_until(choices, '|'), ascii::trim(text))) return static_cast<T>(index);
    }
    refuse(text, about, fmt::format("is not one of {}", about.choices));
  }
  static std::string write(T value, const About& about) {
    std::string_view choices = about.choices;
    for (int index = 0; index < static_cast<int>(value); ++index) ascii::take_until(choices, '|');
    return std::string(ascii::take_until(choices, '|'));
  }
};

template <typename T>
struct Codec<std::optional<T>> {
  static std::string type(const About& about) { return Codec<T>::type(about) + " or none"; }
  static std::optional<T> read(std::string_view text, const About& about) {
    if (text.empty() || ascii::iequals(text, "none")) return std::nullopt;
    return Codec<T>::read(text, about);
  }
  static std::string write(const std::optional<T>& value, const About& about) {
    return value ? Codec<T>::write(*value, about) : "none";
  }
};

template <typename T>
concept Scalar = requires { sizeof(Codec<T>); };

template <typename Section>
  requires(!Scalar<Section>)
void connect(Field& field, Section& section);

template <Scalar T>
void connect(Field& field, T& value) {
  field.type = Codec<T>::type(field.about);
  field.assign = [&value, about = field.about](std::string_view text) {
    value = Codec<T>::read(text, about);
  };
  field.values = [&value, about = field.about] { return TextList{Codec<T>::write(value, about)}; };
}

void connect(Field& field, TextList& list) {
  field.shape = Shape::list;
  field.type = "list";
  field.assign = [&list, about = field.about](std::string_view text) {
    list.push_back(Codec<std::string>::read(text, about));
  };
  field.values = [&list] { return list; };
  field.clear = [&list] { list.clear(); };
}

void connect(Field& field, TextMap& map) {
  field.shape = Shape::map;
  field.type = "map";
  field.map = &map;
  field.clear = [&map] { map.clear(); };
}

template <typename Section>
Field section_of(const std::string& key, Section& section) {
  Field field{.key = key};
  connect(field, section);
  return field;
}

template <typename Record>
void connect(Field& field, std::vector<Record>& records) {
  field.shape = Shape::records;
  field.type = "list of records";
  field.clear = [&records] { records.clear(); };
  field.add_record = [&records, key = field.key] { return section_of(key, records.emplace_back()); };
  field.records = [&records, key = field.key] {
    std::vector<Field> sections;
    sections.reserve(records.size());
    for (Record& record : records) sections.push_back(section_of(key, record));
    return sections;
  };
}

// Receives a section's declarations.
struct Collector {
  Field* section;

  template <typename T>
  void operator()(std::string_view name, T& value, const About& about) const {
    const std::string prefix = section->key.empty() ? "" : section->key + ".";
    connect(section->children.emplace_back(Field{name, prefix + std::string(name), about}), value);
  }
};

template <int line, typename Section>
int visit_line(Section& section, Collector& collector) {
  if constexpr (requires { section.describe(Line<line>(), collector); }) {
    section.describe(Line<line>(), collector);
  }
  return line;
}

template <typename Section, int... lines>
void visit_lines(Section& section, Collector& collector, std::integer_sequence<int, lines...> /*lines*/) {
  // A braced list runs in order and, unlike a fold, has no limit on its length.
  [[maybe_unused]] const std::initializer_list<int> visited{visit_line<lines>(section, collector)...};
}

template <typename Section>
  requires(!Scalar<Section>)
void connect(Field& field, Section& section) {
  field.shape = Shape::section;
  Collector collector{&field};
  visit_lines(section, collector, std::make_integer_sequence<int, last_line>());
}

}  // namespace

Field fields_of(Settings& settings) {
  return section_of("", settings);
}

std::vector<const Field*> leaves(const Field& section) {
  std::vector<const Field*> found;
  for (const Field& child : section.children) {
    if (child.shape == Shape::section) {
      std::ranges::copy(leaves(child), std::back_inserter(found));
    } else {
      found.push_back(&child);
    }
  }
  return found;
}

void check_text(std::string_view text, const About& about) {
  if (about.required && text.empty()) throw BadValue("the value may not be empty");
  if (about.check == nullptr) return;
  if (const auto problem = about.check(text)) refuse(text, about, *problem);
}

}  // namespace forager::config

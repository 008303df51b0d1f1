#include "crawler/revisit/policy.hpp"

#include <algorithm>
#include <cmath>

#include <re2/re2.h>

namespace forager {
namespace {

// The logarithm of the largest factor by which one visit moves the interval, and of the smallest.
constexpr double stride = 0.9;
constexpr double least_stride = 0.02;

}  // namespace

RevisitPolicy::RevisitPolicy(const RevisitSettings& settings) : settings_(settings) {
  for (const RevisitRule& rule : settings.rules) patterns_.push_back(std::make_unique<re2::RE2>(rule.match));
}

RevisitPolicy::~RevisitPolicy() = default;

Duration RevisitPolicy::settle(std::string_view url, Duration interval) const {
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (re2::RE2::PartialMatch({url.data(), url.size()}, *patterns_[i])) return settings_.rules[i].interval;
  }
  return std::min(std::max(interval, settings_.min), settings_.max);
}

Duration RevisitPolicy::first(std::string_view url) const {
  return settle(url, settings_.initial);
}

// Fixed factors would settle where every page is found changed equally often. That visits in proportion to
// the rate of change, which is less fresh than visiting all pages alike. Here a change moves a long interval
// most and a quiet visit moves a short one most, so intervals settle near the square root of the time
// between changes, and a page that always changes draws few extra visits.
Duration RevisitPolicy::next(std::string_view url, Duration interval, bool changed) const {
  const auto now = static_cast<double>(std::max<Duration::rep>(interval.count(), 1));
  const double weight = now / (now + static_cast<double>(settings_.initial.count()));
  const double step = std::max(stride * (changed ? weight : 1 - weight), least_stride);
  const double moved = changed ? std::floor(now * std::exp(-step)) : std::ceil(now * std::exp(step));
  return settle(url, Duration(static_cast<Duration::rep>(moved)));
}

}  // namespace forager

#include "crawler/engine/admission.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "base/ascii.hpp"
#include "crawler/url/key.hpp"
#include "storage/crawl/schema.hpp"

namespace forager {
namespace {

constexpr std::string_view trusted_root = "address ";
constexpr std::size_t remembered_requisites = 4096;

// The endpoints that a seed spells out itself. A name that merely resolves to one earns no trust.
std::vector<IpAddress> spelled_addresses(const Url& url) {
  if (is_localhost(url.hostname())) return {IpAddress::localhost()[0], IpAddress::localhost()[1]};
  const auto address = url.host_is_ip() ? IpAddress::parse(url.hostname()) : std::nullopt;
  return address && !address->is_public() ? std::vector{*address} : std::vector<IpAddress>();
}

}  // namespace

Admission::Admission(const Settings& settings, CrawlStore& store, Rules& rules, Schedule& schedule,
                     Feeder& feeder, Frontier& frontier)
    : settings_(settings),
      store_(store),
      rules_(rules),
      schedule_(schedule),
      feeder_(feeder),
      frontier_(frontier),
      deepest_(static_cast<std::uint32_t>(store.fact("deepest"))),
      recent_requisites_(settings.crawl.requisites ? remembered_requisites : 0),
      requested_(static_cast<unsigned>(store.fact("review"))) {
  store.each_root(trusted_root, [&](std::string_view root) {
    const auto address = IpAddress::parse(ascii::take_until(root, ' '));
    const auto port = ascii::to_number<std::uint16_t>(root);
    if (address && port) frontier.trust({*address, *port});
  });
  request_review(availability);
  if (rules.changed()) request_review(scope_or_settings);
  if (rules.changed() || schedule.began_revisit()) request_review(permissions);
}

std::optional<UrlId> Admission::id_of(const Fingerprint& key) {
  std::array<std::optional<Tag>, 1> tag;
  store_.seen().find({&key, 1}, tag);
  return tag[0];
}

std::optional<UrlId> Admission::id_of(const Url& url, bool nofollow) {
  const std::string_view key = dedup_key(url, scratch_);
  return id_of(nofollow ? store_.seen().fingerprint(schema::nofollow_key(key))
                        : store_.seen().fingerprint(key));
}

bool Admission::admit(const Links& links, const Source& source, UrlId& next_id) {
  bool followed = true;
  for (std::size_t i = 0; i < links.found.size(); ++i) {
    const FoundLink& link = links.found[i];
    if (links.verdicts[i] == Verdict::is_new) {
      admit_new(next_id++, link, *Url::parse(links.url(link)), source);
      followed = source.entry.hops <= settings_.fetch.max_redirects;
    } else if (link.notable) {
      followed = reconsider(links.keys[i], link, links.url(link), source);
    }
  }
  return followed;
}

void Admission::note_seed(const Url& url, const Source& source) {
  if (rules_.widen(url)) request_review(scope_or_settings);
  if (!source.user_given) return;
  for (const IpAddress& address : spelled_addresses(url)) {
    if (!store_.add_root(fmt::format("{}{} {}", trusted_root, address.to_string(), url.port()))) continue;
    frontier_.trust({address, url.port()});
    if (store_.counts().of(Skip::private_address) == 0) continue;
    frontier_.revive(store_.host_id(url.authority()));
    request_review(permissions);
  }
}

void Admission::admit_new(UrlId id, const FoundLink& link, Url url, const Source& source) {
  UrlRecord record{.id = id,
                   .url = std::string(url.href()),
                   .kind = link.kind,
                   .depth = source.depth_of(link),
                   .referrer = source.id};
  if (link.nofollow) {
    record.skip = Skip::nofollow;
    if (!id_of(url, false)) store_.add_url(record);
    return;
  }
  if (store_.counts().of(Skip::nofollow) > 0) {
    if (const auto stand_in = store_.url(id_of(url, true).value_or(0))) store_.remove_url(*stand_in);
  }
  if (is_seed(link.kind)) note_seed(url, source);

  Ruling ruling = rules_.judge(url, link.kind, record.depth);
  if (ruling.skip == Skip::none && source.entry.hops > settings_.fetch.max_redirects) {
    ruling.skip = Skip::redirect_limit;
  } else if (ruling.skip == Skip::none && source.step != nullptr && !settings_.crawl.release_traps) {
    ruling.skip = traps::judge(*source.step, url);
  }
  record.skip = ruling.skip;
  record.detail = std::move(ruling.detail);
  store_.add_url(record);
  if (record.depth > deepest_) store_.set_fact("deepest", deepest_ = record.depth);
  if (record.skip == Skip::none) feeder_.enqueue(record, std::move(url), ruling.leaf, source.entry);
}

// Acts on a link to a known URL. Each test that needs no read comes before the read that it can save.
bool Admission::reconsider(const Fingerprint& key, const FoundLink& link, std::string_view href,
                           const Source& source) {
  const bool may_be_nearer = settings_.crawl.max_depth && source.depth_of(link) < deepest_;
  const bool may_be_outdated = link.modified != WallTime() && schedule_.may_be_fresh(key.high());
  const bool newly_needed = link.kind == Kind::requisite && !recent_requisites_.empty() &&
                            std::exchange(recent_requisites_[key.low() % remembered_requisites], key) != key;
  const bool stronger = newly_needed || is_seed(link.kind) || link.kind == Kind::sitemap;
  if (link.nofollow || !(may_be_nearer || may_be_outdated || stronger || source.is_redirect())) return true;

  const UrlId id = id_of(key).value_or(0);
  if (may_be_nearer) shorten(id, source.depth_of(link), source.id);
  if (!(may_be_outdated || stronger || source.is_redirect())) return true;
  std::optional<UrlRecord> record = store_.url(id);
  if (!record) return true;

  const bool unfetched = record->skip != Skip::none && record->kind == Kind::page;
  if (is_seed(link.kind)) {
    const Url url = *Url::parse(href);
    note_seed(url, source);
    if (!is_seed(record->kind)) {
      *record = {id, record->url, link.kind, 0, 0, record->skip, record->detail};
      store_.update_url(*record, record->skip);
      if (record->skip != Skip::none) rejudge(*record);
    }
    if (source.user_given) retry_seed(*record, url);
  } else if (stronger && unfetched) {
    record->kind = link.kind;
    store_.update_url(*record, record->skip);
    rejudge(*record);
  }
  if (may_be_outdated) {
    const auto page = store_.page(id);
    if (page && schedule_.is_outdated(*page, link.modified, wall_now())) rejudge(*record);
  }
  return !source.is_redirect() || follow_again(*record, href, source);
}

// A redirect to a URL that has been fetched is followed in two cases, both the work of cookies: its chain has
// come back to one of its own hops, or it leads to a gate whose cookie was lost with an earlier run.
bool Admission::follow_again(UrlRecord& record, std::string_view href, const Source& source) {
  const auto page = store_.page(record.id);
  if (!page || page->result != Result::redirected || !page->due_at) return true;
  if (page->chain != source.entry.chain && !(page->set_cookie && page->fetched_at < start_)) return true;
  if (source.entry.hops > settings_.fetch.max_redirects) return false;
  record.url = href;
  store_.update_url(record, record.skip);
  rejudge(record, source.entry);
  return true;
}

// A user whose seeds gave nothing, and who gives them again, has often just mended what was wrong.
void Admission::retry_seed(UrlRecord& record, const Url& url) {
  if (store_.counts().fetched > 0) return;
  store_.forget_robots(url.origin());
  rejudge(record);
}

// Pages are fetched in parallel, so the first path found to a URL need not be the shortest.
void Admission::shorten(UrlId id, std::uint32_t depth, UrlId referrer) {
  struct Path {
    UrlId id;
    std::uint32_t depth;
    UrlId referrer;
  };
  for (std::deque<Path> paths{{id, depth, referrer}}; !paths.empty(); paths.pop_front()) {
    const Path path = paths.front();
    auto record = store_.url(path.id);
    if (!record || record->depth <= path.depth) continue;
    record->depth = path.depth;
    record->referrer = path.referrer;
    store_.update_url(*record, record->skip);
    if (record->skip == Skip::depth) rejudge(*record);

    const std::vector<Fingerprint> keys = store_.links(path.id);
    if (keys.empty()) continue;
    std::vector<std::optional<Tag>> children(keys.size());
    store_.seen().find(keys, children);
    const bool redirect = store_.page(path.id).value_or(Page()).result == Result::redirected;
    for (const auto& child : children)
      paths.push_back({child.value_or(0), path.depth + (redirect ? 0 : 1), path.id});
  }
}

// Queues a known URL if the rules want it, or else records why they do not. One that is queued stays so.
void Admission::rejudge(UrlRecord& record, QueueEntry entry) {
  const std::optional<Page> page = store_.page(record.id);
  if (record.skip == Skip::none && !(page && page->due_at)) return;
  if (page) schedule_.withdraw(record.id, *page);
  entry.again = page.has_value();
  Url url;
  const Ruling ruling = rules_.rejudge(record, url);
  if (ruling.skip == Skip::none) feeder_.enqueue(record, std::move(url), ruling.leaf, entry);
}

void Admission::note_checked(UrlId id, const Url& url) {
  if (auto record = store_.url(id)) store_.set_skip(*record, Skip::checked_only, "");
  // The scope may have widened while it was in flight.
  if (rules_.in_scope(url)) request_review(scope_or_settings);
}

bool Admission::queue_due() {
  const std::vector<UrlId> due = schedule_.due(wall_now());
  for (const UrlId id : due) {
    UrlRecord record = store_.url(id).value_or(UrlRecord{.id = id});
    rejudge(record);
  }
  return !due.empty();
}

void Admission::request_review(Grounds grounds) {
  const CrawlCounts& counts = store_.counts();
  const bool any_skipped = std::ranges::any_of(counts.skipped, [](std::int64_t count) { return count > 0; });
  const bool worthwhile = grounds == availability ? counts.of(Skip::host_unavailable) > 0
                          : grounds == permissions
                              ? counts.of(Skip::robots) + counts.of(Skip::private_address) > 0
                              : any_skipped;
  if (!worthwhile || (requested_ & grounds) != 0) return;
  requested_ |= grounds;
  store_.set_fact("review", requested_ | reviewing_);
}

void Admission::review_one(UrlRecord& record) {
  unsigned grounds = scope_or_settings;
  if (record.skip == Skip::host_unavailable) grounds = availability;
  if (record.skip == Skip::robots || record.skip == Skip::private_address) grounds = permissions;
  if ((reviewing_ & grounds) == 0 || record.skip == Skip::nofollow) return;
  if (is_trap(record.skip) && !settings_.crawl.release_traps) return;
  if (record.skip == Skip::redirect_limit && !rules_.changed()) return;
  if (record.skip == Skip::checked_only) {
    const auto url = Url::parse(record.url);
    if (!url || !rules_.in_scope(*url)) return;
  }
  rejudge(record);
}

bool Admission::review(bool idle) {
  const Instant now = instant_now();
  if (reviewing_ == 0) {
    if (requested_ == 0 || (!idle && now < next_review_)) return false;
    reviewing_ = std::exchange(requested_, 0);
    reviewed_ = 0;
    review_began_ = now;
  }
  std::vector<UrlRecord> skipped = store_.skipped_after(reviewed_, 2000);
  for (UrlRecord& record : skipped) review_one(record);
  if (skipped.empty()) {
    reviewing_ = 0;
    store_.set_fact("review", requested_);
    // Each review reads every skipped URL, so a million seeds that redirect must not start one each.
    next_review_ = now + 20 * (now - review_began_);
  } else {
    reviewed_ = skipped.back().id;
  }
  return true;
}

}  // namespace forager

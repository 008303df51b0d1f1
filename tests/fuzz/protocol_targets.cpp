// The target for the Redis protocol: the parser, and the commands behind it.
#include <algorithm>

#include "base/ascii.hpp"
#include "tests/fuzz/targets.hpp"
#include "web/resp/session.hpp"

namespace forager::fuzz {
namespace {

using namespace std::string_literals;
using Commands = std::vector<std::vector<std::string>>;

constexpr std::size_t max_command_bytes = 2048;

void feed(resp::Parser& parser, std::string_view bytes) {
  parser.received(bytes.copy(parser.room(bytes.size()).data(), bytes.size()));
}

// The commands in `input` when it arrives `step` bytes at a time, and then the error.
Commands parse(std::string_view input, std::size_t step, std::size_t max_commands) {
  resp::Parser parser;
  Commands commands;
  std::vector<std::string_view> words;
  for (std::size_t at = 0; at < input.size() && parser.error().empty(); at += step) {
    feed(parser, input.substr(at, step));
    for (bool more = true; more;) {
      parser.parse(max_commands, max_command_bytes);
      for (std::size_t i = 0; i < parser.commands(); ++i) {
        parser.get(i, words);
        commands.emplace_back(words.begin(), words.end());
      }
      more = parser.commands() == max_commands;
      parser.consume();
    }
  }
  commands.push_back({parser.error()});
  return commands;
}

void take_reply(std::string_view& replies) {
  std::string_view line = ascii::take_until(replies, '\n');
  require(line.size() >= 2 && line.find('\r') == line.size() - 1, "a reply's line ends with CRLF");
  const char marker = line.front();
  if (std::string_view("+-_#").find(marker) != std::string_view::npos || line == "$-1\r") return;
  const auto number = ascii::to_number<std::int64_t>(line.substr(1, line.size() - 2));
  require(number && std::string_view(":$*%").find(marker) != std::string_view::npos, "a reply has a type");
  if (marker == '$') {
    const auto size = static_cast<std::size_t>(*number);
    require(size <= replies.size() && replies.substr(size).starts_with("\r\n"), "a string has its length");
    replies.remove_prefix(size + 2);
  } else if (marker != ':') {
    for (std::int64_t left = marker == '%' ? 2 * *number : *number; left > 0; --left) take_reply(replies);
  }
}

void check_replies(std::string_view input, bool needs_token) {
  resp::Parser parser;
  feed(parser, input);
  parser.parse(SIZE_MAX, max_command_bytes);
  resp::Shared shared{{.token = needs_token ? "secret" : "", .max_body = 1024, .max_batch = 20}};
  sets::Keyspace keyspace({.temporary = true, .max_names = 4, .max_filter_bytes = 64U << 10U});
  resp::Session session(shared, 1);
  session.run(parser, keyspace);
  keyspace.commit();

  const std::string text = session.take_replies();
  std::uint64_t count = 0;
  for (std::string_view replies = text; !replies.empty(); ++count) take_reply(replies);
  require(count == shared.commands, "each command has one reply");
  require(session.authenticated() || keyspace.names().empty(), "nothing is stored without the token");
}

// One byte that says how the rest arrives, and whether the server has a token.
void check_resp(std::string_view input) {
  const unsigned mode = take_byte(input);
  require(parse(input, 1 + mode % 16, 1 + mode / 16 % 4) == parse(input, input.size(), SIZE_MAX),
          "commands are the same however the input is cut");
  check_replies(input, mode >= 192);
}

std::vector<std::string> resp_samples() {
  return {
      "0*2\r\n$4\r\nECHO\r\n$3\r\n\0\r\n\r\n*0\r\nping \"a\\x41\\n\"\nping 'b\\''\r\nGET / HTTP/1.1\r\n"s,
      "\xFFsadd s a\nauth wrong\nhello 3 auth default secret setname me\nclient info\nselect 3\nquit\n",
      "1multi\nsadd s a b\nsmismember s a c\nsrem s a\nexec\nexpire s 100 nx\npttl s\npersist s\nscard s\n",
      "2info keyspace\nconfig get ma[a-x]*\ncommand info ping\nscan 0 match ?* type set\n",
      "2module list\nclient id\nflushdb\n",
      "3bf.reserve b 0.1 2 expansion 2\nbf.madd b 1 2 3\nbf.info b\nbf.debug b\nbf.scandump b 1\ndel b\n",
      "3bf.add b 1\nbf.scandump b -9223372036854775808\nexpireat b 9223372036854775807\n",
      "4cf.reserve c 4 bucketsize 1\ncf.insert c items 1 1 2\ncf.del c 1\ncf.compact c\ncf.info c\ntype c\n",
      "5bf.loadchunk b 1 'Forager filter dump 1'\nbf.loadchunk b 2 .FILTRLIB\n",
      "5bf.insert b error 0.5 items 1\n",
  };
}

}  // namespace

std::vector<Target> protocol_targets() {
  return {{"resp", check_resp, resp_samples}};
}

}  // namespace forager::fuzz

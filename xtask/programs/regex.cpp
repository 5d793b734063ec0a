// std::regex, containers, streams, virtual calls and std::function. Needs only the standard library.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <regex>
#include <sstream>
#include <unordered_set>
#include <vector>

class Filter {
public:
  virtual ~Filter() = default;
  virtual std::string apply(const std::string &message) const = 0;
};

class Redact : public Filter {
  std::regex secret;

public:
  explicit Redact(const std::string &pattern) : secret(pattern) {}
  std::string apply(const std::string &message) const override { return std::regex_replace(message, secret, "#"); }
};

class Callback : public Filter {
  std::function<std::string(std::string)> function;

public:
  explicit Callback(std::function<std::string(std::string)> function) : function(std::move(function)) {}
  std::string apply(const std::string &message) const override { return function(message); }
};

static std::unique_ptr<Filter> redact_or_trim(const std::string &pattern) {
  try {
    return std::make_unique<Redact>(pattern);
  } catch (const std::regex_error &) {
    return std::make_unique<Callback>([](std::string message) { return message.substr(0, 48); });
  }
}

int main() {
  std::vector<std::unique_ptr<Filter>> filters;
  for (const char *pattern : {"\\w+@\\w+\\.(test|example)", "pin [[:digit:]]{3,}\\b", "[z-a]"})
    filters.push_back(redact_or_trim(pattern));
  std::unordered_set<std::string> distinct;
  filters.push_back(std::make_unique<Callback>([&](std::string message) { return *distinct.insert(message).first; }));

  std::map<std::size_t, std::vector<std::string>> by_length;
  for (int i = 0; i < 900; ++i) {
    std::ostringstream stream;
    stream << "user" << i % 53 << (i % 3 ? "@mail.test" : " at home") << " set pin " << i * i % 4001 << " on day " << i % 9;
    std::string message = stream.str();
    for (const auto &filter : filters) message = filter->apply(message);
    by_length[message.size()].push_back(message);
  }
  for (auto &[length, messages] : by_length) {
    std::sort(messages.begin(), messages.end(), std::greater<>());
    std::printf("%zu %zu %s\n", length, messages.size(), messages.back().c_str());
  }
  std::printf("%zu\n", distinct.size());
}

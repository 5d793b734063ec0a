// Deep templates, exceptions and many small allocations. Needs nlohmann-json3-dev.
#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>

using Json = nlohmann::json;

static Json station(int number) {
  Json readings = Json::array();
  for (int hour = 0; hour < 2 + number % 6; ++hour)
    readings.push_back({{"hour", hour}, {"celsius", (number * 7 + hour) % 41 - 9.5}, {"rain", (number + hour) % 4 == 0}});
  Json result = {{"name", "Troms\u00f8 \"" + std::to_string(number) + "\""}, {"readings", std::move(readings)}};
  if (number % 3 == 0) result["closed"] = nullptr;
  return result;
}

static std::size_t rainy_hours(const Json &network) {
  std::size_t hours = 0;
  for (const auto &entry : network.items())
    for (const Json &reading : entry.value().at("readings")) hours += reading.value("rain", false);
  return hours;
}

int main() {
  Json network = Json::object();
  for (int number = 0; number < 250; ++number) network["s" + std::to_string(number)] = station(number);

  std::size_t bytes = 0, edits = 0, failures = 0;
  for (int day = 0; day < 3; ++day) {
    const std::string text = network.dump(day - 1);
    Json copy = Json::parse(text);
    copy[Json::json_pointer("/s7/readings/0/celsius")] = day;
    edits += Json::diff(network, copy).size();
    bytes += text.size() + Json::from_cbor(Json::to_cbor(copy)).size() + Json::from_msgpack(Json::to_msgpack(copy)).size();
    try {
      bytes += (day ? Json::parse(text.substr(0, 500)) : copy.at("missing")).size();
    } catch (const Json::exception &error) {
      failures += error.id;
    }
  }
  std::printf("%zu %zu %zu %zu\n", bytes, edits, failures, rainy_hours(network));
}

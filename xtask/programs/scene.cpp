// A small ray tracer with a ledger of what it hit: virtual calls, floating point, variants, exceptions and containers.
#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstdio>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <random>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace {

struct Vec {
  double x, y, z;
  Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec operator*(double k) const { return {x * k, y * k, z * k}; }
  double dot(Vec o) const { return x * o.x + y * o.y + z * o.z; }
  Vec unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Ray { Vec from, along; };
struct Matte { double shade; };
struct Mirror { double loss; };
using Surface = std::variant<Matte, Mirror, std::function<double(Vec)>>;

struct Shape {
  Shape(std::string name, Surface surface) : name(std::move(name)), surface(std::move(surface)) {}
  virtual ~Shape() = default;
  virtual std::optional<double> distance(const Ray &) const = 0;
  virtual Vec normal(Vec) const = 0;
  std::string name;
  Surface surface;
};

struct Ball final : Shape {
  Ball(std::string name, Surface surface, Vec centre, double radius)
      : Shape(std::move(name), std::move(surface)), centre(centre), radius(radius) {
    if (radius <= 0) throw std::invalid_argument(this->name + " has no size");
  }
  std::optional<double> distance(const Ray &ray) const override {
    Vec to = centre - ray.from;
    double along = to.dot(ray.along), inside = radius * radius - to.dot(to) + along * along;
    if (inside < 0 || along - std::sqrt(inside) < 1e-6) return {};
    return along - std::sqrt(inside);
  }
  Vec normal(Vec at) const override { return (at - centre).unit(); }
  Vec centre;
  double radius;
};

struct Floor final : Shape {
  using Shape::Shape;
  std::optional<double> distance(const Ray &ray) const override {
    if (ray.along.y > -1e-6) return {};
    return (-1 - ray.from.y) / ray.along.y;
  }
  Vec normal(Vec) const override { return {0, 1, 0}; }
};

struct Scene {
  double trace(const Ray &ray, int bounces) {
    std::priority_queue<std::pair<double, size_t>> nearest;
    for (size_t i = 0; i < shapes.size(); ++i)
      if (auto distance = shapes[i]->distance(ray)) nearest.emplace(-*distance, i);
    if (nearest.empty() || bounces == 0) return 0.2;
    const Shape &shape = *shapes.at(nearest.top().second);
    Vec at = ray.from - ray.along * nearest.top().first, normal = shape.normal(at);
    ++hits[shape.name];
    return std::visit([&](const auto &surface) -> double {
      using Kind = std::decay_t<decltype(surface)>;
      if constexpr (std::is_same_v<Kind, Matte>) return surface.shade * std::clamp(normal.y, 0.1, 1.0);
      else if constexpr (std::is_same_v<Kind, Mirror>)
        return (1 - surface.loss) * trace({at, ray.along - normal * (2 * ray.along.dot(normal))}, bounces - 1);
      else return surface(at);
    }, shape.surface);
  }
  std::deque<std::shared_ptr<Shape>> shapes;
  std::unordered_map<std::string, int> hits;
};

}  // namespace

int main() {
  Scene scene;
  std::mt19937 dice(7);
  auto between = [&](int low, int high) { return low + dice() % 1000 * (high - low) / 1000.0; };
  scene.shapes.push_back(std::make_shared<Floor>("floor", [](Vec at) { return std::fmod(std::fabs(at.x), 1.0); }));
  for (int i = 0; i < 12; ++i) try {
    Surface surface = i % 3 ? Surface(Matte{between(0, 1)}) : Surface(Mirror{0.1});
    Vec centre{between(-4, 4), between(0, 2), between(5, 9)};
    scene.shapes.push_back(std::make_shared<Ball>("ball" + std::to_string(i), surface, centre, i % 5 * 0.3));
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
  std::array<std::bitset<96>, 64> picture;
  for (int y = 0; y < 64; ++y)
    for (int x = 0; x < 96; ++x)
      picture[y][x] = scene.trace({{0, 0, 0}, Vec{x / 48.0 - 1, 0.6 - y / 48.0, 1}.unit()}, 4) > 0.4;
  std::map<std::string, int> sorted(scene.hits.begin(), scene.hits.end());
  std::vector<std::pair<std::string, int>> ranked(sorted.begin(), sorted.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](auto &a, auto &b) { return a.second > b.second; });
  for (auto &[name, count] : ranked) std::printf("%s %d\n", name.c_str(), count);
  std::printf("%zu\n", picture[50].count());
}

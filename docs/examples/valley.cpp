// Renders Seahorse Valley into memory, and prints it as a PPM file.
#include <escapade/escapade.hpp>
#include <iostream>

int main() {
  escapade::Renderer renderer;
  const auto picture =
      renderer.render({.settings = {{"center", "-0.7453,0.1127"}, {"zoom", "615"}, {"size", "320x180"}}});
  std::cout << "P6\n" << picture.width << ' ' << picture.height << "\n255\n";
  for (const auto channel : picture.colors) std::cout << channel;
}

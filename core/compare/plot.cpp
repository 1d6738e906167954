// Draws a comparison as a bar chart and maps of idle lanes.
#include <cmath>

#include "compare/findings.hpp"

namespace escapade {
namespace {

constexpr int page_width = 1440;
constexpr int page_margin = 48;
constexpr int inner_width = page_width - 2 * page_margin;
constexpr int bar_pitch = 42;
constexpr int map_gap = 18;
constexpr int caption_height = 60;
constexpr int line_pitch = 30;

constexpr Ink paper_ink{252, 251, 248};
constexpr Ink rule_ink{226, 224, 218};
constexpr Ink alarm_ink{200, 30, 40};
constexpr Pen title_pen{{28, 32, 44}, 34};
constexpr Pen heading_pen{title_pen.ink, 24};
constexpr Pen body_pen{title_pen.ink, 20};
constexpr Pen note_pen{{104, 108, 120}, 18};
constexpr std::array<Ink, compute_stages.size()> stage_inks{
    {{168, 176, 190}, {240, 170, 60}, {52, 96, 168}, {218, 104, 76}}};
// The colors run from no idle steps to the most. Lightness rises all the way, so the maps read in gray too.
constexpr std::array<Ink, 6> heat_inks{
    {{10, 10, 28}, {58, 24, 104}, {142, 40, 112}, {218, 78, 70}, {248, 160, 44}, {252, 244, 178}}};

Ink heat_of(double share) {
  const double place = std::clamp(share, 0.0, 1.0) * (heat_inks.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), heat_inks.size() - 2);
  Ink ink;
  for (std::size_t i = 0; i < ink.size(); ++i) {
    ink.at(i) = static_cast<std::uint8_t>(
        std::lerp(heat_inks.at(below).at(i), heat_inks.at(below + 1).at(i), place - static_cast<double>(below)));
  }
  return ink;
}

// Returns the step, 1, 2 or 5 times a power of ten, that gives at most eight ticks.
double tick_step(double longest) {
  const double power = std::pow(10, std::floor(std::log10(longest / 8)));
  for (const double multiple : {1, 2, 5}) {
    if (longest / (multiple * power) <= 8) return multiple * power;
  }
  return 10 * power;
}

std::string shortened(std::string text, int width) {
  if (Sheet::width_of(text, body_pen.height) <= width) return text;
  while (!text.empty() && Sheet::width_of("..." + text, body_pen.height) > width) text.erase(0, 1);
  return "..." + text;
}

// Each function below that takes `top` draws from there down, and returns the y at which it ended.

int draw_legend(Sheet& sheet, int top) {
  sheet.write(page_margin, top, "Compute time", heading_pen);
  int x = page_margin + 240;
  for (std::size_t i = 0; i < compute_stages.size(); ++i) {
    const std::string_view name = name_of(stage_names, compute_stages.at(i));
    sheet.fill({x, top - 8, 16, 16}, stage_inks.at(i));
    sheet.write(x + 24, top, name, note_pen);
    x += Sheet::width_of(name, note_pen.height) + 52;
  }
  sheet.write(page_width - page_margin, top, "lanes busy", note_pen, Align::Right);
  return top + 28;
}

void draw_bar(Sheet& sheet, const Comparison& comparison, const ComparedRow& row, Box bar) {
  double before = 0;
  for (std::size_t i = 0; i < compute_stages.size(); ++i) {
    const auto start = static_cast<int>(bar.width * ratio_of(before, row.sum_of_stages()));
    sheet.fill({bar.left + start, bar.top, bar.width - start, bar.height}, stage_inks.at(i));
    before += row.stage(compute_stages.at(i)).median;
  }
  const int middle = bar.top + bar.height / 2;
  const std::string figures = fmt::format(" {:.2f} ms   {:.2f}x{} ", row.compute().median,
                                          comparison.relative_time(row), row.identical ? "" : "   differs");
  sheet.fill({bar.left + bar.width, bar.top, Sheet::width_of(figures, note_pen.height) + 6, bar.height}, paper_ink);
  sheet.write(bar.left + bar.width + 6, middle, figures, {row.identical ? body_pen.ink : alarm_ink, note_pen.height});
  sheet.write(bar.left - 14, middle, shortened(row.label, bar.left - 14 - page_margin), body_pen, Align::Right);
  sheet.write(page_width - page_margin, middle, percent(row.lanes.busy()), body_pen, Align::Right);
}

int draw_bars(Sheet& sheet, const Comparison& comparison, int top) {
  int label_width = 0;
  double longest = 1e-3;
  for (const ComparedRow& row : comparison.rows) {
    label_width = std::max(label_width, Sheet::width_of(row.label, body_pen.height));
    longest = std::max(longest, row.compute().median);
  }
  const int left = page_margin + std::min(label_width, inner_width / 3) + 14;
  const double scale = (page_width - page_margin - 300 - left) / longest;
  const int height = bar_pitch * static_cast<int>(comparison.rows.size());
  const double step = tick_step(longest);
  for (int tick = 0; tick * step <= longest; ++tick) {
    const int x = left + static_cast<int>(tick * step * scale);
    sheet.fill({x, top, 1, height + 4}, rule_ink);
    sheet.write(x, top + height + 20, fmt::format("{:g} ms", tick * step), note_pen, Align::Center);
  }
  for (const ComparedRow& row : comparison.rows) {
    draw_bar(sheet, comparison, row, {left, top + 7, static_cast<int>(row.compute().median * scale), bar_pitch - 14});
    top += bar_pitch;
  }
  return top + 76;
}

// The scale is logarithmic, and the same for all maps.
double heat_share(double steps, double most) { return std::log1p(steps) / std::log1p(most); }

int draw_heat_scale(Sheet& sheet, double most, int top) {
  constexpr int width = 420;
  constexpr int left = page_width - page_margin - width;
  sheet.write(page_margin, top, "Where lanes idle", heading_pen);
  sheet.write(left - 16, top, "idle steps a pixel", note_pen, Align::Right);
  for (int x = 0; x < width; ++x) sheet.fill({left + x, top - 7, 1, 14}, heat_of(x / (width - 1.0)));
  sheet.write(left, top + 22, "0", note_pen, Align::Center);
  const auto decades = static_cast<int>(std::log10(most));
  const int stride = decades / 7 + 1;
  for (int decade = stride; decade <= decades; decade += stride) {
    const double steps = std::pow(10, decade);
    sheet.write(left + static_cast<int>(width * heat_share(steps, most)), top + 22,
                decade < 4 ? fmt::format("{:g}", steps) : fmt::format("1e{}", decade), note_pen, Align::Center);
  }
  return top + 48;
}

void draw_map(Sheet& sheet, const IdleMap& map, double most, Box box) {
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      const std::size_t cell = y * map.size.height / box.height * map.size.width + x * map.size.width / box.width;
      sheet.fill({box.left + x, box.top + y, 1, 1}, heat_of(heat_share(map.steps[cell], most)));
    }
  }
}

int draw_maps(Sheet& sheet, const Comparison& comparison, int top) {
  const auto count = static_cast<int>(comparison.rows.size());
  const int columns = count <= 6 && count != 4 ? 3 : 4;
  const int slot = (inner_width - (columns - 1) * map_gap) / columns;
  const Size picture = comparison.size;
  const double scale = static_cast<double>(slot) / std::max(picture.width, picture.height);
  const int width = std::max(8, static_cast<int>(picture.width * scale));
  const int height = std::max(8, static_cast<int>(picture.height * scale));
  double most = 1;
  for (const ComparedRow& row : comparison.rows) most = std::max(most, std::ranges::max(row.lanes.map.steps));

  top = draw_heat_scale(sheet, most, top);
  for (int i = 0; i < count; ++i) {
    const ComparedRow& row = comparison.rows[i];
    const Box box{page_margin + i % columns * (slot + map_gap), top + i / columns * (height + caption_height), width,
                  height};
    draw_map(sheet, row.lanes.map, most, box);
    const std::string idle = percent(1 - row.lanes.busy()) + " idle";
    const int y = box.top + height + 20;
    sheet.write(box.left, y, shortened(row.label, slot - Sheet::width_of(idle, note_pen.height) - 10), body_pen);
    sheet.write(box.left + slot, y, idle, note_pen, Align::Right);
  }
  return top + (count + columns - 1) / columns * (height + caption_height) + 12;
}

int draw_paragraph(Sheet& sheet, std::string_view text, int top) {
  int x = page_margin;
  for (const std::string_view word : split(text, ' ')) {
    const int width = Sheet::width_of(fmt::format("{} ", word), body_pen.height);
    if (x > page_margin && x + width > page_width - page_margin) {
      x = page_margin;
      top += line_pitch;
    }
    sheet.write(x, top, word, body_pen);
    x += width;
  }
  return top + line_pitch;
}

int draw_page(Sheet& sheet, const Comparison& comparison) {
  sheet.write(page_margin, 56, "Pixel orders compared", title_pen);
  sheet.write(page_margin, 96, comparison.device.name, note_pen);
  sheet.write(page_margin, 122, conditions_of(comparison), note_pen);
  int top = draw_maps(sheet, comparison, draw_bars(sheet, comparison, draw_legend(sheet, 178)));
  sheet.fill({page_margin, top - 16, inner_width, 1}, rule_ink);
  top += 14;
  for (const std::string& sentence : verdict_of(comparison)) top = draw_paragraph(sheet, sentence, top);
  return top + 16;
}

}  // namespace

Sheet idle_picture_of(const IdleMap& map, double most) {
  Sheet sheet(map.size, {});
  draw_map(sheet, map, most, {0, 0, static_cast<int>(map.size.width), static_cast<int>(map.size.height)});
  return sheet;
}

Sheet plot_of(const Comparison& comparison) {
  // Drawing on a sheet with no height tells how high the page is.
  Sheet ruler({page_width, 0}, paper_ink);
  Sheet sheet({page_width, static_cast<std::uint32_t>(draw_page(ruler, comparison))}, paper_ink);
  draw_page(sheet, comparison);
  return sheet;
}

}  // namespace escapade

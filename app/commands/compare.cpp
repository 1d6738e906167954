// Implements the `compare` command, which times one view under several orders or forms of addressing.
#include "base/output_file.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "cli/output_checks.hpp"
#include "compare/findings.hpp"
#include "compare/variants.hpp"

namespace escapade {
namespace {

struct Export {
  const char* flag;
  const char* help;
  std::string (*write)(const Document&);
};

constexpr std::array<Export, 3> document_exports{{{"export-json", "Write every figure as JSON", as_json},
                                                  {"export-csv", "Write the rows as CSV", as_csv},
                                                  {"export-markdown", "Write the tables as Markdown", as_markdown}}};

// The files are opened before any work, and committed together after it.
class StudyOutputs {
 public:
  StudyOutputs(const Arguments& arguments, const Scene& scene) {
    std::vector<std::string> flags{"plot"};
    for (const Export& form : document_exports) flags.emplace_back(form.flag);
    check_outputs(arguments, scene, flags);
    for (const Export& form : document_exports) {
      for (const std::string& path : arguments.all(form.flag)) {
        exports_.emplace_back(form, open_for_flag(form.flag, [&] { return OutputFile(noted(path)); }));
      }
    }
    for (const std::string& path : arguments.all("plot")) {
      if (!is_stream(path) && !lower_case(path).ends_with(".png")) {
        throw InputError("--plot {}: the plot is a PNG; give a file name that ends in .png", shown(path));
      }
      plots_.push_back(open_for_flag("plot", [&] { return open_sink(noted(path), {1, 1}); }));
    }
  }

  [[nodiscard]] bool wants_plot() const { return !plots_.empty(); }

  // The table is printed first, so that a full disk does not cost the user the figures. A plot needs `plotted`.
  void publish(const Document& document, const Comparison* plotted = nullptr) {
    const std::string text = as_text(document);
    if (stdout_is_taken_) {
      log_info(trim(text));
    } else {
      print_data(text);
    }
    for (auto& [form, file] : exports_) {
      file.write(form.write(document));
      file.finish();
    }
    if (wants_plot()) {
      const Sheet plot = plot_of(*plotted);
      for (const auto& sink : plots_) plot.send_to(*sink);
    }
    for (auto& [form, file] : exports_) file.commit();
    for (const auto& sink : plots_) sink->commit();
  }

 private:
  const std::string& noted(const std::string& path) {
    if (path == "-" || path == "/dev/stdout") stdout_is_taken_ = true;
    return path;
  }

  std::vector<std::pair<Export, OutputFile>> exports_;
  std::vector<std::unique_ptr<Sink>> plots_;
  bool stdout_is_taken_ = false;
};

std::vector<Execution> variants_from(Arguments arguments) {
  Lists lists;
  for (const std::string_view name : listed_settings) {
    if (const auto list = arguments.last(name)) lists.emplace(name, *list);
    arguments.flags.erase(std::string(name));
  }
  return variants_of(execution_from(arguments), lists);
}

Repeats repeats_from(const Arguments& arguments) {
  Repeats repeats;
  apply_flags(arguments, repeat_settings(), repeats);
  return repeats;
}

void compare_addressing(Arguments arguments) {
  for (const char* flag : {"plot", "schedule", "access", "kernel", "group-size"}) {
    if (arguments.has(flag)) throw InputError("--{} does not apply to --addressing; leave one of them out", flag);
  }
  arguments.flags.try_emplace("order", std::vector<std::string>{"tiled,shuffled"});
  const Scene scene = scene_from(arguments);
  const Size size = view_of(scene.framing).size;
  const std::vector<Execution> orders = variants_from(arguments);
  const Repeats repeats = repeats_from(arguments);
  check_addressing(size, orders);
  StudyOutputs outputs(arguments, scene);

  Device& device = start_engine(orders.front().device).renderer().device();
  const AddressingStudy study = study_addressing(device, size, orders, repeats, ProgressBar().progress());
  outputs.publish(findings_of(study));
}

void compare_orders(Arguments arguments) {
  arguments.flags.try_emplace("cycles", std::vector<std::string>{"off"});
  const Job wanted = job_of(scene_from(arguments));
  const std::vector<Execution> variants = variants_from(arguments);
  for (const Execution& variant : variants) check_execution(wanted, variant);
  const Repeats repeats = repeats_from(arguments);
  StudyOutputs outputs(arguments, wanted.scene);

  Engine& engine = start_engine(variants.front().device);
  const Job job = engine.prepare(wanted, variants.front());
  const Comparison comparison =
      compare(engine.renderer(), job, variants, repeats, outputs.wants_plot(), ProgressBar().progress());
  outputs.publish(findings_of(comparison), &comparison);

  for (const ComparedRow& row : comparison.rows) {
    if (row.identical) continue;
    throw RunError("the counts of {} differ from those of the first row; try another driver or --device, and report it",
                   shown(row.label));
  }
}

void run_compare(const Arguments& arguments) {
  if (arguments.has("addressing")) return compare_addressing(arguments);
  compare_orders(arguments);
}

}  // namespace

Command compare_command() {
  std::vector<Flag> own;
  add_flags(own, repeat_settings());
  own.push_back(
      {"addressing", "Comparison", "", "Compare ways to spell addresses in the memory-bound kernels instead"});
  own.push_back({"plot", "Output", "FILE.png", "Draw a bar chart, and maps of where lanes idle"});
  for (const Export& form : document_exports) own.push_back({form.flag, "Output", "FILE", form.help});
  std::vector<Flag> flags = drawing_flags(own);
  for (Flag& flag : flags) {
    if (std::ranges::count(listed_settings, flag.name) > 0) flag.form += ",...";
    if (flag.name == "cycles") flag.help = "Stop early inside the set (off)";
  }
  return {"compare", "Time one view under several orders, and say why they differ", scene_operand, flags, run_compare};
}

}  // namespace escapade

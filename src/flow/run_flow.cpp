#include <malloc.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/time.hpp"
#include "flow/chain.hpp"
#include "flow/engine.hpp"

namespace etl::flow {
namespace {

// Ends a preview. No operator catches it.
struct EnoughRows {};

// Counts a flow as being within those that are under way.
class Nesting {
 public:
  explicit Nesting(Session& session) : session_(session) {
    if (session.depth >= kMaxFlowDepth) fail("flows are nested deeper than the limit of {}", kMaxFlowDepth);
    ++session_.depth;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --session_.depth; }

 private:
  Session& session_;
};

template <typename Work>
void for_step(const Step& step, Work work) {
  try {
    work();
  } catch (const Error& error) {
    fail("step \"{}\": {}", step.name, error.what());
  }
}

void run_engine(Engine& engine, const Session& session) {
  // Chunks come and go by the thousand; giving each back to the kernel would cost more than making it.
  ::mallopt(M_TRIM_THRESHOLD, 16 << 20);
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  // The rest is for the chunks on their way, the libraries, and what the allocator keeps.
  constexpr std::size_t kOverhead = std::size_t{64} << 20;
  engine.open((session.memory - std::min(session.memory, kOverhead)) / 5 * 4 / std::max(engine.memory_claims(), 1));
  engine.drain();
}

// For "step.output", it adds a step that takes just those rows.
std::string step_to_preview(Graph& graph, const std::string& asked) {
  if (asked.empty()) return graph.steps[order_steps(graph).back()].name;
  const std::size_t dot = asked.rfind('.');
  if (dot != std::string::npos && std::ranges::count(graph.steps, asked, &Step::name) == 0) {
    graph.steps.push_back({asked, "pass", make_chain([](Chain&) {}), {{asked.substr(0, dot), asked.substr(dot + 1)}}});
  }
  return asked;
}

void show_preview(Engine& engine, const std::string& step, const Session& session) {
  Node& node = engine.node(step);
  std::int64_t left = session.preview.rows;
  session.preview.show(*node.fields(), {});
  node.tap = [&](const Chunk& chunk) {
    const std::int64_t count = std::min(left, static_cast<std::int64_t>(chunk.rows));
    session.preview.show(*node.fields(), slice(chunk, 0, count));
    left -= count;
    if (left == 0) throw EnoughRows();
  };
  try {
    run_engine(engine, session);
  } catch (const EnoughRows&) {
    return;
  }
}

}  // namespace

void prepare_flow(Graph& graph, Context& context) {
  for (const Step& step : graph.steps) for_step(step, [&] { step.op->prepare(context); });
}

void run_flow(Graph graph, Context& context, FlowCounts* counts) {
  constexpr Millis kWatchInterval = 400;
  Session& session = context.session;
  const bool outermost = session.depth == 0;
  const Nesting nesting(session);
  if (graph.steps.empty()) return;
  const std::string previewed = outermost && context.previewing() ? step_to_preview(graph, session.preview.step) : "";
  for (const std::size_t position : order_steps(graph)) {
    const Step& step = graph.steps[position];
    if (session.purpose == Purpose::Run) for_step(step, [&] { step.op->set_up(context); });
  }

  const std::string name = graph.name;
  FlowCounts own_counts;
  Engine engine(std::move(graph), context, counts != nullptr ? *counts : own_counts, previewed);
  const Millis began = steady_clock();
  Millis shown = began;
  const auto show = [&] {
    shown = steady_clock();
    if (outermost && session.watch)
      session.watch(draw_flow(engine, name, static_cast<double>(shown - began) / kSecond));
  };
  engine.pulse = [&] { steady_clock() - shown < kWatchInterval ? void() : show(); };
  try {
    engine.bind();
    if (context.checking()) return;
    show();
    previewed.empty() ? run_engine(engine, session) : show_preview(engine, previewed, session);
    session.databases.release_all();
  } catch (const std::exception&) {
    show();
    throw;
  }
  show();
}

}  // namespace etl::flow

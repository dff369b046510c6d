#include "kettle/plumbing.hpp"
#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

// The sequence that Java's specification fixes for a seed, so that a seed picks the same rows as in Kettle.
class JavaRandom {
 public:
  explicit JavaRandom(std::int64_t seed) : state_((seed ^ kMultiplier) & kMask) {}

  double next() {
    const std::uint64_t high = bits(26);
    return static_cast<double>((high << 27) + bits(27)) * 0x1p-53;
  }

 private:
  static constexpr std::uint64_t kMultiplier = 0x5DEECE66D;
  static constexpr std::uint64_t kMask = (std::uint64_t{1} << 48) - 1;

  std::uint64_t bits(int count) {
    state_ = (state_ * kMultiplier + 11) & kMask;
    return state_ >> (48 - count);
  }

  std::uint64_t state_;
};

class Reservoir : public flow::Operator {
 public:
  Reservoir(std::size_t size, std::int64_t seed) : size_(size), random_(seed) {
    constexpr int kPassedOver = 100;
    for (int i = 0; i < kPassedOver; ++i) random_.next();
  }

  Schema bind(flow::Binding& binding) override { return fields_ = binding.input; }

  void push(const Chunk& chunk, flow::Port& /*port*/) override {
    const auto size = static_cast<double>(size_);
    for (std::size_t row = 0; row < chunk.rows; ++row, ++seen_) {
      if (seen_ < size_) {
        sample_.push_back(flow::slice(chunk, row, 1));
      } else if (random_.next() < size / static_cast<double>(seen_)) {
        sample_[static_cast<std::size_t>(size * random_.next())] = flow::slice(chunk, row, 1);
      }
    }
  }

  void finish(flow::Port& port) override {
    flow::ChunkBuilder built(fields_);
    for (const Chunk& row : sample_) {
      built.add(row, 0);
      port.end_row(built);
    }
    port.emit(built.take());
  }

 private:
  std::size_t size_;
  JavaRandom random_;
  Schema fields_;
  std::vector<Chunk> sample_;
  std::size_t seen_ = 0;
};

OperatorPtr translate_reservoir(Step& step) {
  const std::int64_t size = step.integer("reservoir_sampling/sample_size", 100);
  if (size <= 0) return size == 0 ? make_pass() : make_no_rows();
  return std::make_unique<Reservoir>(size, step.integer("reservoir_sampling/seed", 1));
}

const StepKinds kStatistics{{"ReservoirSampling", translate_reservoir}};

}  // namespace
}  // namespace etl::kettle

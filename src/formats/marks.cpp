#include "formats/marks.hpp"

#include <bit>

#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/marks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace etl::data::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

std::size_t scan(const std::uint8_t* text, std::size_t at, std::size_t size, std::uint8_t wanted,
                 std::uint32_t* marks) {
  constexpr std::size_t kStride = 64;
  const hn::CappedTag<std::uint8_t, kStride> tag;
  const auto wanted_bytes = hn::Set(tag, wanted);
  const auto newlines = hn::Set(tag, '\n');
  std::uint32_t* out = marks;
  for (; at + kStride <= size; at += kStride) {
    std::uint64_t found = 0;
    for (std::size_t lane = 0; lane < kStride; lane += hn::Lanes(tag)) {
      const auto bytes = hn::LoadU(tag, text + at + lane);
      std::uint64_t bits = 0;
      hn::StoreMaskBits(tag, hn::Or(hn::Eq(bytes, wanted_bytes), hn::Eq(bytes, newlines)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      found |= bits << lane;
    }
    // Writing in fixed groups, past the real marks if need be, spares a mispredicted branch per stride.
    std::uint32_t* const end = out + std::popcount(found);
    while (out < end) {
      for (int i = 0; i < 12; ++i, found &= found - 1) *out++ = at + std::countr_zero(found);
    }
    out = end;
  }
  for (; at < size; ++at) {
    if (text[at] == wanted || text[at] == '\n') *out++ = at;
  }
  return out - marks;
}

}  // namespace etl::data::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace etl::data {
namespace {

// Highway's own dispatcher lives in libhwy, which spends 4 ms calibrating a timer whenever a program starts.
auto best_scan() {
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")) {
    return &N_AVX2::scan;
  }
#endif
#if HWY_TARGETS & HWY_SSSE3
  if (__builtin_cpu_supports("ssse3")) return &N_SSSE3::scan;
#endif
  return &HWY_STATIC_DISPATCH(scan);
}

}  // namespace

std::size_t find_marks(std::string_view text, char wanted, std::vector<std::uint32_t>& marks) {
  constexpr std::size_t kPiece = 16384;
  constexpr std::size_t kOvershoot = 16;
  static const auto scan = best_scan();
  std::size_t count = 0;
  // In pieces, so that a long text with few marks does not reserve four times its size.
  for (std::size_t at = 0; at < text.size(); at += kPiece) {
    if (marks.size() < count + kPiece + kOvershoot) marks.resize(count + 2 * kPiece);
    count += scan(reinterpret_cast<const std::uint8_t*>(text.data()), at, std::min(at + kPiece, text.size()), wanted,
                  marks.data() + count);
  }
  return count;
}

}  // namespace etl::data
#endif

#include "kettle_files/record_blocks.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "expression/faults.hpp"
#include "formats/file_format.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {

std::string RecordBlocks::next() {
  constexpr std::size_t kEnough = std::size_t{120} * 1024;
  std::string text = std::exchange(unused_, {});
  text.reserve(2 * kEnough);
  try {
    while (!ended_) {
      data::throw_if_cancelled();
      const std::string_view block = blocks_();
      if (!lone_returns_) lone_returns_ = block.find('\n') == block.npos && trim(block).find('\r') != block.npos;
      ended_ = block.empty();
      text += block;
      if (*lone_returns_) std::ranges::replace(text, '\r', '\n');
      if (ended_ && text.ends_with('\x1A')) text.pop_back();
      if (ended_ && !text.empty() && !text.ends_with('\n')) text += '\n';
      const std::size_t whole = ended_ || text.size() >= kEnough ? dialect_.whole_records(text) : 0;
      if (whole == 0 && text.size() > data::kMaxRecordBytes + kEnough) {
        fail("{} has a record longer than the limit of {} MiB; is an enclosure left open?", name_,
             data::kMaxRecordBytes >> 20);
      }
      if (ended_ && whole < text.size())
        fail("{} has an enclosure that is never closed, in {}", name_, data::shown(text.substr(whole)));
      if (whole == 0) continue;
      unused_ = text.substr(whole);
      text.resize(whole);
      break;
    }
  } catch (const Error& error) {
    data::throw_if_cancelled();
    throw flow::RowError(error.what(), "format");
  }
  return text;
}

}  // namespace etl::kettle

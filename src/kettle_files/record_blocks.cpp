#include "kettle_files/record_blocks.hpp"

#include <algorithm>

#include "base/saved_text.hpp"
#include "base/text.hpp"
#include "expression/faults.hpp"
#include "formats/file_format.hpp"
#include "formats/limits.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {

namespace {

// A CR at the very end is left until what follows it is known.
bool is_lone_return(std::string_view text, std::size_t at) {
  return text[at] == '\r' && at + 1 < text.size() && text[at + 1] != '\n' && text[at + 1] != '\r';
}

}  // namespace

void RecordBlocks::take_start(std::string_view block) {
  if (block.find('\0') < 2) fail("{} starts with a NUL, as UTF-16 does; is the step's encoding right?", name_);
  lone_returns_ = block.find('\n') == block.npos && trim(block).find('\r') != block.npos;
}

void RecordBlocks::take_end(std::string& text) const {
  if (text.ends_with(kCtrlZ)) text.pop_back();
  if (text.ends_with(std::string_view("\0\0", 2))) fail("{} ends in NULs; was all of it written?", name_);
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
}

// A line is cut to the step's fields, so a second record in it would be lost.
void RecordBlocks::refuse_joined_lines(std::string_view text, std::size_t at) const {
  const std::size_t begin = text.rfind('\n', at) + 1;
  const std::string_view line = text.substr(begin, text.find('\n', at) - begin);
  const std::string& separator = dialect_.separator;
  std::size_t fields = 1;
  for (std::size_t from = 0; !separator.empty() && (from = line.find(separator, from)) != line.npos; ++from) ++fields;
  if (dialect_.slots.empty() && fields + 1 < 2 * dialect_.width) return;
  fail("{} has a CR alone in {}, which may end a line or be part of a value; save it with one kind of line end", name_,
       data::shown(line));
}

// The text starts with a record.
void RecordBlocks::settle_returns(std::string& text) const {
  std::size_t first = text.find('\r');
  while (first != std::string::npos && !is_lone_return(text, first)) first = text.find('\r', first + 1);
  if (first == std::string::npos) return;
  const std::string_view all = text;
  const std::string& enclosure = dialect_.enclosure;
  bool enclosed = false;
  for (std::size_t at = 0, checked = 0; at < all.size(); ++at) {
    if (const std::size_t escaped = dialect_.escaped_size(all, at); escaped > 0) {
      at += dialect_.escape.size() + escaped - 1;
    } else if (!enclosure.empty() && all.substr(at).starts_with(enclosure)) {
      const std::string_view before = all.substr(0, at);
      enclosed = !enclosed && (at == 0 || before.ends_with('\n') || before.ends_with(dialect_.separator) ||
                               before.ends_with(enclosure));
      at += enclosure.size() - 1;
    } else if (all[at] == '\n') {
      enclosed = enclosed && dialect_.breaks_in_enclosures;
    } else if (!enclosed && at >= checked && is_lone_return(all, at)) {
      if (dialect_.returns_end_lines) {
        text[at] = '\n';
      } else {
        refuse_joined_lines(all, at);
        checked = all.find('\n', at);
      }
    }
  }
}

std::string RecordBlocks::next() {
  constexpr std::size_t kEnough = std::size_t{120} * 1024;
  std::string text = std::exchange(unused_, {});
  text.reserve(2 * kEnough);
  try {
    for (std::size_t look_at = kEnough; !ended_;) {
      data::throw_if_cancelled();
      const std::string_view block = blocks_();
      if (!lone_returns_) take_start(block);
      ended_ = block.empty();
      text += block;
      if (lone_returns_ == true) std::replace(text.end() - std::ssize(block), text.end(), '\r', '\n');
      if (ended_) take_end(text);
      if (!ended_ && text.size() < look_at) continue;
      look_at = data::next_look(text.size());
      settle_returns(text);
      const std::size_t whole = dialect_.whole_records(text);
      if (whole == 0 && text.size() > data::kLongestRecord) {
        fail("{} has a record longer than the limit of {} MiB; is an enclosure left open?", name_,
             data::kLongestRecord >> 20);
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

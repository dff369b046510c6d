#include "kettle_files/output_files.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/time.hpp"
#include "flow_files/zip_archive.hpp"

namespace etl::kettle {

OutputName::OutputName(const Step& step, std::string_view split_tag)
    : step_(step),
      stem_(read_file_name(step, "file/name")),
      extension_(step.text("file/extention")),
      split_every_(std::max<std::int64_t>(step.integer(split_tag, 0), 0)) {
  const Element file = step.xml.child("file");
  file.refuse_flag("is_command", "output to a command");
  file.refuse_flag("servlet_output", "output to a servlet");
  std::string mask = std::string(file.flag("add_date") ? "_yyyyMMdd" : "") + (file.flag("add_time") ? "_HHmmss" : "");
  if (file.flag("SpecifyFormat") && file.has("date_time_format")) mask = file.text("date_time_format");
  if (!mask.empty()) masks::DateMask(mask).format(date_of_instant(wall_clock()), suffix_);
  if (file.flag("split")) suffix_ += fmt::format("_{}", step.copy);
  file.refuse_flag("haspartno", "the partition in the file's name");
}

fs::path OutputName::path(const std::string& stem, int part, bool with_extension) const {
  if (stem.empty()) fail("the file has no name");
  return local_path(step_, stem + suffix_ + (split_every_ > 0 ? fmt::format("_{}", part) : "") +
                               (with_extension && !extension_.empty() ? "." + extension_ : ""));
}

TextOutputs::TextOutputs(const Step& step, Packing packing, bool adds_to_result, std::string_view split_tag)
    : step_(step),
      name_(step, split_tag),
      packing_(packing),
      adds_to_result_(adds_to_result),
      appends_(step.xml.flag("file/append")),
      encoding_(read_encoding(step)) {
  if (appends_ && packing == Packing::Zip) step.xml.unsupported("appending to a zip archive");
}

TextOutputs::File& TextOutputs::file_for(const std::string& stem) {
  constexpr std::size_t kMostOpen = 256;
  if (const auto found = std::ranges::find(open_, stem, &File::stem); found != open_.end()) {
    open_.splice(open_.begin(), open_, found);
    return open_.front();
  }
  if (open_.size() == kMostOpen) {
    open_.splice(open_.begin(), open_, std::prev(open_.end()));
    close_last_used("");
  }
  fs::path path = name_.path(stem, part_, packing_ != Packing::Zip);
  path += packing_ == Packing::Zip ? ".zip" : packing_ == Packing::Gzip ? ".gz" : "";
  data::Drafts& drafts = step_.run.context.session.files;
  const bool again = !seen_.insert(path).second;
  if (again && packing_ == Packing::Zip) fail("more than {} zip archives cannot be written by turns", kMostOpen);
  const bool continues = again || (appends_ && (drafts.has(path) || fs::exists(path)));
  File file{stem, again || appends_ ? drafts.add_appendix(path, step_.run.context.scratch_folder()) : drafts.add(path)};
  fs::path target = file.draft;
  if (packing_ == Packing::Zip) {
    file.entry = name_.path(stem, part_).filename();
    file.unpacked = open_file(step_.run.context.scratch_folder(), O_TMPFILE | O_RDWR);
    target = fmt::format("/proc/self/fd/{}", file.unpacked.get());
  }
  const auto compression = packing_ == Packing::Gzip ? data::Compression::Gzip : data::Compression::None;
  file.writer = std::make_unique<flow::TextFileWriter>(target, compression, encoding_, layout_.spell);
  if (!continues) file.writer->write_text(layout_.header);
  if (adds_to_result_) step_.run.result.add_file({.path = path, .origin = step_.name});
  return open_.emplace_front(std::move(file));
}

void TextOutputs::close_last_used(std::string_view ending) {
  const File& file = open_.front();
  file.writer->write_text(ending);
  file.writer->finish();
  if (file.unpacked) {
    flow::write_zip(file.draft, {{.name = file.entry, .file = fmt::format("/proc/self/fd/{}", file.unpacked.get())}});
  }
  open_.pop_front();
}

void TextOutputs::write(const Chunk& rows, const std::string& stem) {
  if (step_.previewing()) return;
  if (layout_.rows_per_file == 0) return file_for(stem).writer->write(rows);
  for (std::size_t done = 0; done < rows.rows;) {
    if (rows_in_part_ == layout_.rows_per_file) {
      close_last_used(layout_.footer);
      rows_in_part_ = 0;
      ++part_;
    }
    const auto count = std::min<std::size_t>(rows.rows - done, layout_.rows_per_file - rows_in_part_);
    file_for(stem).writer->write(flow::slice(rows, done, count));
    rows_in_part_ += static_cast<std::int64_t>(count);
    done += count;
  }
}

void TextOutputs::write_text(std::string_view text) {
  if (!step_.previewing()) file_for(name_.stem()).writer->write_text(text);
}

void TextOutputs::finish(std::string_view last_words) {
  if (!open_.empty()) close_last_used(layout_.footer + std::string(last_words));
  while (!open_.empty()) close_last_used("");
}

Field restyled(const Field& input, const Style& listed) {
  Style style = style_of(input);
  if (!listed.mask.empty()) style.mask = listed.mask;
  style.decimal = listed.decimal;
  style.grouping = listed.grouping;
  style.currency = listed.currency;
  style.length = listed.length;
  style.precision = listed.precision;
  style.trim = listed.trim;
  Field field = input;
  field.style = make_field(input.name, value_type(input), std::move(style)).style;
  return field;
}

}  // namespace etl::kettle

#include <pugixml.hpp>

#include "base/error.hpp"
#include "flow_files/xml_reader.hpp"
#include "flow_files/xml_stream.hpp"
#include "rows/values.hpp"

namespace etl::flow {
namespace {

pugi::xpath_query compile_xpath(const std::string& path) {
  try {
    return pugi::xpath_query(path.c_str());
  } catch (const pugi::xpath_exception& error) {
    fail("{} is not XPath 1.0: {}", data::shown(path), error.what());
  }
}

struct MarkupText final : pugi::xml_writer {
  std::string text;
  void write(const void* bytes, std::size_t size) override { text.append(static_cast<const char*>(bytes), size); }
};

// The tree is built from the stream's events, because pugixml's own parser lets bad XML and unknown entities pass.
class XpathReader final : public DocumentReader, XmlStream {
 public:
  explicit XpathReader(XmlSelection selection)
      : selection_(std::move(selection)), rows_query_(compile_xpath(selection_.rows)) {
    if (rows_query_.return_type() != pugi::xpath_type_node_set) {
      fail("{} does not select elements", data::shown(selection_.rows));
    }
    for (const auto& field : selection_.fields) queries_.push_back(compile_xpath(field.path));
  }

  void open(const Document& document) override {
    rows_ = {};
    tree_.reset();
    current_ = tree_;
    held_ = next_ = 0;
    text_.clear();
    start(xml_text_of(document, selection_.encoding), document.name());
    run();
    rows_ = rows_query_.evaluate_node_set(tree_);
    rows_.sort();
  }

  bool read(Records& records) override {
    for (; next_ < rows_.size() && !records.full(); ++next_) {
      records.add_row(static_cast<std::int64_t>(next_) + 1);
      for (std::size_t field = 0; field < queries_.size(); ++field) fill(records, field, rows_[next_]);
    }
    return next_ < rows_.size();
  }
  std::string describe(std::int64_t place) const override { return fmt::format("record {}", place); }

 private:
  void fill(Records& records, std::size_t field, const pugi::xpath_node& row) const {
    const pugi::xpath_query& query = queries_[field];
    if (query.return_type() != pugi::xpath_type_node_set) return records.set(field, query.evaluate_string(row));
    const pugi::xpath_node found = query.evaluate_node(row);
    if (!found) return;
    if (!selection_.fields[field].as_markup || !found.node()) return records.set(field, self_.evaluate_string(found));
    MarkupText markup;
    found.node().print(markup, "", pugi::format_raw);
    records.set(field, markup.text);
  }

  void hold(std::size_t bytes) {
    constexpr std::size_t kNodeBytes = 64;
    held_ += bytes + kNodeBytes;
    if (held_ <= 4 * kMaxHeldBytes) return;
    fail("{} needs more than the limit of {} MiB to be held whole; with plain paths it would be streamed",
         document_name(), 4 * kMaxHeldBytes >> 20);
  }

  // A part of the name's end is still terminated.
  const char* seen(std::string_view name) const {
    return (selection_.ignores_prefixes ? local_name(name) : name).begin();
  }

  void end_text() {
    if (text_.empty()) return;
    hold(text_.size());
    current_.append_child(pugi::node_pcdata).set_value(text_.c_str());
    text_.clear();
  }

  void on_open(std::string_view name, XmlAttributes attributes) override {
    end_text();
    hold(name.size());
    current_ = current_.append_child(seen(name));
    for (; *attributes != nullptr; attributes += 2) {
      if (selection_.ignores_prefixes && std::string_view(*attributes).starts_with("xmlns")) continue;
      hold(std::string_view(attributes[1]).size());
      current_.append_attribute(seen(*attributes)).set_value(attributes[1]);
    }
  }
  void on_close(std::string_view /*name*/) override {
    end_text();
    current_ = current_.parent();
  }
  void on_text(std::string_view text) override { append_limited(text_, text); }

  XmlSelection selection_;
  pugi::xpath_query rows_query_;
  pugi::xpath_query self_{"."};
  std::vector<pugi::xpath_query> queries_;
  pugi::xml_document tree_;
  pugi::xml_node current_;
  std::string text_;
  std::size_t held_ = 0;
  pugi::xpath_node_set rows_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<DocumentReader> make_xpath_reader(const XmlSelection& selection) {
  return std::make_unique<XpathReader>(selection);
}

}  // namespace etl::flow

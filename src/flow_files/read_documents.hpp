#pragma once

#include <optional>

#include "flow/file_choice.hpp"
#include "flow/registry.hpp"
#include "flow_files/document_rows.hpp"

namespace etl::flow {

// What the operators that read Excel, XML, JSON and dBase share. Their own option is files, as in {"read_xml":
// "*.xml"}; or the field that names them, as in {"read_xml": {"path_in": "path"}}; or for {"parse_xml": "body"}, the
// field that holds the document. The input's fields come first in the output.
class ReadDocuments : public Operator {
 public:
  Schema bind(Binding& binding) final;
  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& sides) final;
  void push(const Chunk& chunk, Port& port) final;
  void finish(Port& port) final;

 protected:
  ReadDocuments(const ObjectReader& options, Context& context, std::string_view format);

  virtual std::unique_ptr<DocumentReader> make_reader() = 0;
  // A quicker way for some files. False if this is not one.
  virtual bool read_on_all_cores(const Document& /*file*/) { return false; }
  // For a step that declares none.
  virtual Schema fields_of(const Document& first);
  // The option "paths", in the order of the fields; empty for one that it does not list.
  std::vector<std::string> read_paths(const ObjectReader& options) const;

  const DocumentRows::Convert convert_ = [this](const data::TextRows& rows, Faults& faults) {
    return parse_rows(rows, fields_, faults, notation_);
  };
  const DocumentRows::Deliver deliver_ = [this](DocumentRows::Block& block) { return deliver(block); };
  Schema fields_;
  data::Notation notation_;
  std::string encoding_;  // empty if not given

 private:
  bool deliver(DocumentRows::Block& block);
  void reject_from_file(const DocumentRows::Block& block);

  Context& context_;
  std::optional<FileChoice> files_;
  std::string source_field_;
  bool field_is_content_ = false;
  std::string file_field_;
  std::size_t source_position_ = 0;
  std::optional<DocumentRows> rows_;
  Document document_;
  std::int64_t count_ = 0;  // of its records
  const Chunk* input_ = nullptr;
  Needs passed_;  // of the input's fields
  Port* port_ = nullptr;
};

// The keys that all of them take, and these.
std::vector<std::string_view> document_keys(std::vector<std::string_view> own);

// Throws if the file's control file states another number.
void check_record_count(const ChosenFile& file, std::int64_t count);

}  // namespace etl::flow

#pragma once

#include "flow/registry.hpp"
#include "formats/compression.hpp"

namespace etl::flow {

// An operator that writes its rows to one file and passes them on. The file takes its name when the whole flow has
// succeeded, and a preview writes none.
class WriteFile : public Operator {
 public:
  Schema bind(Binding& binding) final {
    binding.require_input();
    fields_ = binding.input;
    check_fields();
    binding.writes({.name = name_}, "replace", fields_);
    return fields_;
  }
  void open(Port& /*port*/) final {
    if (context_.previewing()) return;
    path_ = context_.path(name_);
    begin();
  }
  void push(const Chunk& chunk, Port& port) final {
    if (!context_.previewing()) write(chunk);
    port.count("written", static_cast<std::int64_t>(chunk.rows));
    port.emit(chunk);
  }
  void finish(Port& /*port*/) final {
    if (!context_.previewing()) end();
  }

 protected:
  WriteFile(const ObjectReader& options, Context& context, std::string_view key)
      : context_(context), name_(options.required_text(key)) {}

  virtual void check_fields() {}
  virtual void begin() = 0;
  virtual void write(const Chunk& chunk) = 0;
  virtual void end() = 0;

  // Where to write.
  fs::path add_draft() const { return context_.session.files.add(path_); }

  Context& context_;
  std::string name_;
  fs::path path_;
  Schema fields_;
};

}  // namespace etl::flow

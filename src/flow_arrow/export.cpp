#include <fmt/core.h>

#include <array>

#include "flow_arrow/arrow.hpp"

namespace etl::flow {
namespace {

// What one structure points to. Each child has its own, as it may be moved away.
template <typename Arrow>
struct Exported {
  std::vector<Arrow> children;
  std::vector<Arrow*> pointers;
  std::string format;
  std::string name;
  ColumnPtr column;
  std::vector<__int128> repacked;
  std::array<const void*, 3> buffers{};

  static void release(Arrow* arrow) {
    const std::unique_ptr<Exported> owned(static_cast<Exported*>(arrow->private_data));
    for (Arrow& child : owned->children) {
      if (child.release != nullptr) child.release(&child);
    }
    arrow->release = nullptr;
  }

  static Arrow hand_over(Arrow arrow, std::unique_ptr<Exported> owned) {
    for (Arrow& child : owned->children) owned->pointers.push_back(&child);
    arrow.n_children = std::ssize(owned->children);
    arrow.children = owned->pointers.data();
    arrow.release = release;
    arrow.private_data = owned.release();
    return arrow;
  }
};

std::string arrow_format(const Type& type) {
  // In the order of Kind. A decimal of more than 18 digits goes as its text.
  constexpr std::array kFormats{"b", "l", "", "g", "tdD", "ttu", "tsu:", "u", "u", "z", "u"};
  return type.kind == Kind::Decimal ? fmt::format("d:{},{}", type.precision, type.scale)
                                    : kFormats.at(static_cast<std::size_t>(type.kind));
}

ArrowSchema export_node(std::string format, std::string name, std::vector<ArrowSchema> children) {
  auto owned = std::make_unique<Exported<ArrowSchema>>(
      Exported<ArrowSchema>{std::move(children), {}, std::move(format), std::move(name)});
  const ArrowSchema schema{.format = owned->format.c_str(), .name = owned->name.c_str(), .flags = ARROW_FLAG_NULLABLE};
  return Exported<ArrowSchema>::hand_over(schema, std::move(owned));
}

// Arrow has booleans as bits, dates in 32 bits and decimals in 128.
const void* repack(const Column& column, Kind kind, std::vector<__int128>& memory) {
  if (kind != Kind::Boolean && kind != Kind::Date && kind != Kind::Decimal) return column.numbers();
  memory.resize(kind == Kind::Decimal ? column.size() : column.size() / 4 + 1);
  auto* const bytes = reinterpret_cast<std::uint8_t*>(memory.data());
  for (std::size_t row = 0; row < column.size(); ++row) {
    const std::int64_t value = column.number(row);
    if (kind == Kind::Decimal) memory[row] = value;
    if (kind == Kind::Date) std::memcpy(bytes + 4 * row, &value, 4);
    if (kind == Kind::Boolean) bytes[row / 8] |= value << row % 8;
  }
  return bytes;
}

ArrowArray export_column(const ColumnPtr& column, Kind kind) {
  auto owned = std::make_unique<Exported<ArrowArray>>();
  owned->column = column;
  owned->buffers = {column->validity(), column->offsets(), column->data()};
  if (!column->holds_bytes()) owned->buffers[1] = repack(*column, kind, owned->repacked);
  const ArrowArray array{.length = static_cast<std::int64_t>(column->size()),
                         .null_count = column->has_nulls() ? -1 : 0,
                         .n_buffers = column->holds_bytes() ? 3 : 2,
                         .buffers = owned->buffers.data()};
  return Exported<ArrowArray>::hand_over(array, std::move(owned));
}

}  // namespace

ArrowSchema export_schema(const Schema& fields) {
  std::vector<ArrowSchema> children;
  children.reserve(fields.size());
  for (const Field& field : fields) children.push_back(export_node(arrow_format(field.type), field.name, {}));
  return export_node("+s", "", std::move(children));
}

ArrowArray export_rows(const Chunk& chunk, const Schema& fields) {
  auto owned = std::make_unique<Exported<ArrowArray>>();
  for (std::size_t i = 0; i < fields.size(); ++i)
    owned->children.push_back(export_column(chunk.columns[i], fields[i].type.kind));
  const ArrowArray array{
      .length = static_cast<std::int64_t>(chunk.rows), .n_buffers = 1, .buffers = owned->buffers.data()};
  return Exported<ArrowArray>::hand_over(array, std::move(owned));
}

}  // namespace etl::flow

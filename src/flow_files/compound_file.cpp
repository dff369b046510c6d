#include "flow_files/compound_file.hpp"

#include <vector>

#include "base/text.hpp"
#include "flow_files/little_endian.hpp"

namespace etl::flow {
namespace {

using Sector = std::uint32_t;
constexpr Sector kListSector = 0xFFFFFFFC;
constexpr Sector kTableSector = 0xFFFFFFFD;
constexpr Sector kEndOfChain = 0xFFFFFFFE;
constexpr Sector kFreeSector = 0xFFFFFFFF;
constexpr std::size_t kHeaderBytes = 512;
constexpr std::size_t kListInHeader = 109;
constexpr std::size_t kEntryBytes = 128;
constexpr std::size_t kSmallStream = 4096;

// Sectors, and the table that says which follows which.
struct Chains {
  std::string_view bytes;
  std::size_t sector_size;
  std::string table;

  std::string_view sector(Sector number) const {
    if (number * sector_size >= bytes.size()) fail("the file is damaged or cut short");
    return bytes.substr(number * sector_size, sector_size);
  }
  void append(std::string& out, Sector number) const {
    if (out.size() > bytes.size()) fail("the file is damaged: its sectors form a circle");
    out += sector(number);
  }
  std::string chain(Sector first) const {
    std::string out;
    for (Sector at = first; at < kListSector; at = number_at<Sector>(table, at * sizeof at)) append(out, at);
    return out;
  }
};

Chains read_chains(std::string_view file) {
  const std::size_t size = number_at<std::uint16_t>(file, 30) == 12 ? 4096 : 512;
  if (file.size() < size) fail("the file is damaged or cut short");
  Chains chains{file.substr(size), size};
  std::string list(file.substr(76, kListInHeader * sizeof(Sector)));
  for (auto at = number_at<Sector>(file, 68); at < kListSector; list.resize(list.size() - sizeof at)) {
    if (chains.sector(at).size() < size) fail("the file is damaged or cut short");
    chains.append(list, at);
    at = number_at<Sector>(list, list.size() - sizeof at);
  }
  for (Sector i = 0; i < number_at<Sector>(file, 44); ++i) {
    chains.append(chains.table, number_at<Sector>(list, i * sizeof i));
  }
  return chains;
}

std::optional<std::string_view> find_entry(std::string_view folder, std::string_view name) {
  std::vector<Sector> waiting{number_at<Sector>(folder, 76)};
  for (std::size_t tried = 0; !waiting.empty() && tried < folder.size(); ++tried) {
    const std::size_t at = waiting.back() * kEntryBytes;
    waiting.pop_back();
    if (at + kEntryBytes > folder.size()) continue;
    std::string found;
    for (std::size_t i = 0; i < 64 && folder[at + i] != 0; i += 2) found += folder[at + i];
    if (to_lower(found) == to_lower(name)) return folder.substr(at, kEntryBytes);
    waiting.insert(waiting.end(), {number_at<Sector>(folder, at + 68), number_at<Sector>(folder, at + 72)});
  }
  return std::nullopt;
}

std::string make_entry(std::string_view name, int type, Sector child, Sector first, std::size_t size) {
  std::string entry;
  for (const char c : name) append_as<std::uint16_t>(entry, c);
  entry.resize(64);
  append_as<std::uint16_t>(entry, name.empty() ? 0 : name.size() * 2 + 2);
  append_as<std::uint8_t>(entry, type, type == 0 ? 0 : 1);
  append_as<Sector>(entry, kFreeSector, kFreeSector, child);
  entry.resize(116);
  append_as<Sector>(entry, first, size, 0);
  return entry;
}

}  // namespace

std::optional<std::string> read_compound_stream(std::string_view file, std::string_view name) {
  const Chains chains = read_chains(file);
  const std::string folder = chains.chain(number_at<Sector>(file, 48));
  const auto entry = find_entry(folder, name);
  if (!entry) return std::nullopt;
  const auto first = number_at<Sector>(*entry, 116);
  const auto size = number_at<std::uint32_t>(*entry, 120);
  std::string stream;
  if (size >= kSmallStream) {
    stream = chains.chain(first);
  } else {
    const std::string small = chains.chain(number_at<Sector>(folder, 116));
    stream = Chains{small, 64, chains.chain(number_at<Sector>(file, 60))}.chain(first);
  }
  if (stream.size() < size) fail("the file is damaged or cut short");
  stream.resize(size);
  return stream;
}

// In order: the header, the stream, the folder, the table, and the rest of the list of the table's sectors.
std::string make_compound_file(std::string_view name, std::string stream) {
  constexpr std::size_t kLinks = kHeaderBytes / sizeof(Sector);
  stream.resize(std::max(kSmallStream, (stream.size() + kHeaderBytes - 1) / kHeaderBytes * kHeaderBytes));
  const std::size_t folder = stream.size() / kHeaderBytes;
  std::size_t tables = 0;
  std::size_t lists = 0;
  while (tables * kLinks < folder + 1 + tables + lists) {
    if (++tables > kListInHeader + lists * (kLinks - 1)) ++lists;
  }
  const std::size_t first_list = folder + 1 + tables;
  const auto table_at = [&](std::size_t i) { return i < tables ? folder + 1 + i : kFreeSector; };

  std::string file(kCompoundFileMark);
  file.resize(24);
  append_as<std::uint16_t>(file, 0x3E, 3, 0xFFFE, 9, 6, 0, 0, 0);
  append_as<Sector>(file, 0, tables, folder, 0, kSmallStream, kEndOfChain, 0, lists > 0 ? first_list : kEndOfChain,
                    lists);
  for (std::size_t i = 0; i < kListInHeader; ++i) append_as<Sector>(file, table_at(i));
  file += stream;
  file += make_entry("Root Entry", 5, 1, kEndOfChain, 0) + make_entry(name, 2, kFreeSector, 0, stream.size());
  file += make_entry("", 0, kFreeSector, 0, 0) + make_entry("", 0, kFreeSector, 0, 0);
  for (std::size_t i = 0; i < tables * kLinks; ++i) {
    append_as<Sector>(file, i + 1 < folder           ? i + 1
                            : i <= folder            ? kEndOfChain
                            : i < first_list         ? kTableSector
                            : i < first_list + lists ? kListSector
                                                     : kFreeSector);
  }
  for (std::size_t list = 0; list < lists; ++list) {
    for (std::size_t i = 0; i < kLinks - 1; ++i)
      append_as<Sector>(file, table_at(kListInHeader + list * (kLinks - 1) + i));
    append_as<Sector>(file, list + 1 < lists ? first_list + list + 1 : kEndOfChain);
  }
  return file;
}

}  // namespace etl::flow

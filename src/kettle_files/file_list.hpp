#pragma once

#include <string>
#include <vector>

#include "kettle/step.hpp"

namespace etl::kettle {

// A line of a step's list of files.
struct FileSpec {
  std::string name;
  std::string mask;  // a regular expression for the names in a folder
  std::string excluded;
  bool required = false;
  bool with_subfolders = false;
};

enum class FileKinds : std::uint8_t { Files, Folders, Both };

// From <file>, whose tags repeat side by side.
std::vector<FileSpec> read_file_specs(const Step& step);
// The option, expanded. A name on another machine, or inside an archive, is an obstacle.
std::string read_file_name(const Step& step, std::string_view path);
// What a name in the step or in a field means here.
fs::path local_path(const Step& step, std::string_view name);
// Those of a folder are sorted. A required file that is missing is an Error, or only logged if `lenient`.
std::vector<fs::path> find_files(const Step& step, const std::vector<FileSpec>& specs,
                                 FileKinds kinds = FileKinds::Files, bool lenient = false);

// The target appears whole or not at all, and a moved file is never in neither place.
void transfer_file(const fs::path& source, const fs::path& target, bool moves);

// The option, or else the home's encoding, by a name that iconv knows. An unknown one is an obstacle.
std::string read_encoding(const Step& step, std::string_view path = "encoding");
std::string iconv_name(std::string_view java_name);

// What Kettle can tell of a file.
enum class FileFact : std::uint8_t {
  Name,
  ShortName,
  Folder,
  Type,
  Exists,
  Hidden,
  Readable,
  Writable,
  Modified,
  Size,
  Extension,
  Uri,
  RootUri
};
ValueType type_of(FileFact fact);
// It may point into `scratch`.
flow::Cell file_fact(const fs::path& file, FileFact fact, std::string& scratch);

}  // namespace etl::kettle

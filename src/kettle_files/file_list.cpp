#include "kettle_files/file_list.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "expression/regex.hpp"
#include "formats/encoding.hpp"
#include "host/step_context.hpp"
#include "kettle/values.hpp"
#include "kettle_base/paths.hpp"

namespace etl::kettle {
namespace {

void check_scheme(const Step& step, std::string_view name) {
  if (const std::string scheme = foreign_scheme(name); !scheme.empty()) {
    step.xml.unsupported(fmt::format("a file reached by {}:", scheme));
  }
}

void list_folder(const fs::path& folder, const FileSpec& spec, FileKinds kinds, std::vector<fs::path>& found) {
  const flow::Regex wanted(spec.mask.empty() ? "(?s).*" : spec.mask);
  const flow::Regex excluded(spec.excluded);
  const auto first = std::ssize(found);
  std::error_code code;
  for (fs::recursive_directory_iterator at(folder, code); !code && at != fs::end(at); at.increment(code)) {
    if (!spec.with_subfolders) at.disable_recursion_pending();
    std::error_code ignored;
    if (at->is_directory(ignored) ? kinds == FileKinds::Files : kinds == FileKinds::Folders || !at->exists(ignored))
      continue;
    const std::string name = at->path().filename();
    if (!data::is_valid_utf8(name)) fail("the name {} in {} is not UTF-8", data::shown(name), folder.native());
    if (wanted.matches_whole(name) && !excluded.matches_whole(name)) found.push_back(at->path());
  }
  if (code) fail("cannot list {}: {}", folder.native(), code.message());
  std::sort(found.begin() + first, found.end(), [](const auto& a, const auto& b) { return a.native() < b.native(); });
}

}  // namespace

std::string read_file_name(const Step& step, std::string_view path) {
  std::string name = step.text(path);
  check_scheme(step, name);
  return name;
}

fs::path local_path(const Step& step, std::string_view name) {
  const fs::path path = fs::absolute(step.run.site.path(name)).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<FileSpec> read_file_specs(const Step& step) {
  std::vector<FileSpec> specs;
  const auto nth = [&](std::string_view path) {
    const std::vector<Element> all = step.xml.list(path);
    return specs.size() < all.size() ? all[specs.size()] : Element();
  };
  for (const Element& name : step.xml.list("file/name")) {
    FileSpec spec{step.expand(name.text()), step.expand(nth("file/filemask").text()),
                  step.expand(nth("file/exclude_filemask").text()), nth("file/file_required").flag(""),
                  nth("file/include_subfolders").flag("")};
    check_scheme(step, spec.name);
    for (const std::string& mask : {spec.mask, spec.excluded}) {
      if (!names_variable(mask)) std::ignore = flow::Regex(mask);
    }
    specs.push_back(std::move(spec));
  }
  std::erase_if(specs, [](const FileSpec& spec) { return spec.name.empty(); });
  return specs;
}

std::vector<fs::path> find_files(const Step& step, const std::vector<FileSpec>& specs, FileKinds kinds, bool lenient) {
  std::vector<fs::path> found;
  for (const FileSpec& spec : specs) {
    const fs::path path = in_any_case(local_path(step, spec.name));
    const std::size_t before = found.size();
    if (fs::is_directory(path)) {
      list_folder(path, spec, kinds, found);
    } else if (fs::exists(path)) {
      found.push_back(path);
    }
    if (found.size() > before) continue;
    const std::string problem = fs::exists(path) ? fmt::format("no file in {} matches \"{}\"", path.native(), spec.mask)
                                                 : fmt::format("{} does not exist", path.native());
    if (spec.required && !lenient) fail("{}", problem);
    step.log(Level::Basic, problem);
  }
  return found;
}

void transfer_file(const fs::path& source, const fs::path& target, bool moves) {
  if (fs::exists(target) && fs::equivalent(source, target)) return;
  std::error_code across;
  if (moves) fs::rename(source, target, across);
  if (!moves || across) {
    data::Drafts drafts;
    const fs::path draft = drafts.add(target);
    fs::copy_file(source, draft, fs::copy_options::overwrite_existing);
    sync_path(draft);
    drafts.publish();
    if (across) fs::remove(source);
  }
  sync_path(target.parent_path());
}

std::string iconv_name(std::string_view java_name) {
  static const std::map<std::string, std::string> kOthers{
      {"unicode", "UTF-16"}, {"unicodelittle", "UTF-16"}, {"x-utf-16le-bom", "UTF-16"}, {"ms932", "CP932"},
      {"ms949", "CP949"},    {"ms950", "CP950"},          {"iso8859_1", "ISO-8859-1"},  {"x-mswin-936", "GBK"},
      {"euc_kr", "EUC-KR"},  {"euc_jp", "EUC-JP"},        {"euc_cn", "GB2312"},         {"x-macroman", "MACINTOSH"},
      {"ibm00858", "IBM858"}};
  const auto other = kOthers.find(to_lower(java_name));
  return other == kOthers.end() ? std::string(java_name) : other->second;
}

std::string read_encoding(const Step& step, std::string_view path) {
  std::string name = iconv_name(trim(step.text(path)));
  if (name.empty()) return step.run.site.context().settings.encoding;
  if (!names_variable(name) && !data::is_known_encoding(name)) step.xml.unsupported("the encoding " + name);
  return name;
}

ValueType type_of(FileFact fact) {
  if (fact >= FileFact::Exists && fact <= FileFact::Writable) return ValueType::Boolean;
  return fact == FileFact::Modified ? ValueType::Date : fact == FileFact::Size ? ValueType::Integer : ValueType::String;
}

Cell file_fact(const fs::path& file, FileFact fact, std::string& scratch) {
  const auto text = [&](std::string value) {
    return value.empty() ? Cell{} : Cell::of_bytes(scratch = std::move(value));
  };
  const auto allows = [&](int mode) { return Cell::of_number(::access(file.c_str(), mode) == 0 ? 1 : 0); };
  struct stat facts{};
  if (file.empty()) return {};
  switch (fact) {
    case FileFact::Name:
      return text(file);
    case FileFact::ShortName:
      return text(file.filename());
    case FileFact::Folder:
      return text(file.parent_path());
    case FileFact::Type:
      return text(fs::is_directory(file) ? "folder" : "file");
    case FileFact::Exists:
      return allows(F_OK);
    case FileFact::Hidden:
      return Cell::of_number(file.filename().native().starts_with('.') ? 1 : 0);
    case FileFact::Readable:
      return allows(R_OK);
    case FileFact::Writable:
      return allows(W_OK);
    case FileFact::Modified:
      if (::stat(file.c_str(), &facts) != 0) return {};
      return Cell::of_number(date_of_instant(facts.st_mtim.tv_sec * 1000 + facts.st_mtim.tv_nsec / 1'000'000));
    case FileFact::Size:
      return ::stat(file.c_str(), &facts) == 0 && S_ISREG(facts.st_mode) ? Cell::of_number(facts.st_size) : Cell{};
    case FileFact::Extension:
      return text(file.has_extension() ? file.extension().native().substr(1) : "");
    case FileFact::Uri:
      return text(file_uri(file));
    case FileFact::RootUri:
      break;
  }
  return text("file:///");
}

}  // namespace etl::kettle

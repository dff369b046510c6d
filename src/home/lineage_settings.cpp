#include "home/lineage_settings.hpp"

#include "base/json.hpp"
#include "base/object_reader.hpp"

namespace etl {

LineageSettings LineageSettings::read(const ObjectReader& settings, const fs::path& home) {
  LineageSettings read;
  if (!settings.has("lineage")) return read;
  const ObjectReader lineage(*settings.find("lineage"), settings.where("lineage"), {"naming", "openlineage"});
  if (lineage.has("naming")) {
    const std::vector<std::string_view> kinds{"system", "job", "step", "table", "column"};
    const ObjectReader naming(*lineage.find("naming"), lineage.where("naming"), kinds);
    for (const std::string_view kind : kinds) {
      if (!naming.texts(kind).empty()) read.naming[std::string(kind)] = naming.texts(kind);
    }
  }
  if (lineage.has("openlineage")) {
    const ObjectReader receiver(*lineage.find("openlineage"), lineage.where("openlineage"),
                                {"url", "namespace", "token_file"});
    read.url = receiver.required_text("url");
    if (!read.url.starts_with("http://") && !read.url.starts_with("https://"))
      receiver.reject("url", "must begin with https:// or http://");
    read.name_space = receiver.text("namespace", read.name_space);
    if (receiver.has("token_file")) read.token_file = home / receiver.required_text("token_file");
  }
  return read;
}

}  // namespace etl

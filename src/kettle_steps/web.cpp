// Steps that send a request for each row.

#include <algorithm>

#include "base/time.hpp"
#include "formats/encoding.hpp"
#include "home/kettle_settings.hpp"
#include "kettle_steps/common.hpp"
#include "transfer/http.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

enum class WebStep : std::uint8_t { Get, Post, Rest };
using NamedFields = std::vector<std::pair<std::string, FieldText>>;

constexpr std::array<std::string_view, 4> kAnswerTags{"result/name", "result/code", "result/response_time",
                                                      "result/response_header"};

std::string media_type(const Element& xml) {
  constexpr std::array kTypes{"text/plain",
                              "application/xml",
                              "application/json",
                              "application/octet-stream",
                              "application/xhtml+xml",
                              "application/x-www-form-urlencoded",
                              "application/atom+xml",
                              "application/svg+xml",
                              "text/xml"};
  return kTypes[xml.choice("applicationType", {"TEXT PLAIN", "XML", "JSON", "OCTET STREAM", "XHTML", "FORM URLENCODED",
                                               "ATOM XML", "SVG XML", "TEXT XML"})];
}

std::string header_value(const transfer::Headers& headers, std::string_view name) {
  const auto found = std::ranges::find_if(headers, [&](const auto& header) { return same_name(header.first, name); });
  return found == headers.end() ? std::string() : found->second;
}

// A header that came several times has a list.
std::string headers_as_json(const transfer::Headers& headers) {
  Json object = Json::object();
  for (const auto& [name, value] : headers) {
    Json& item = object[name];
    if (item.is_string()) item = Json::array({item});
    item.is_null() ? static_cast<void>(item = value) : item.push_back(value);
  }
  return dump_json(object);
}

class WebCaller {
 public:
  WebCaller(const Step& step, const Rows& rows, WebStep sort)
      : step_(step), sort_(sort), encoding_(step.text("encoding", "UTF-8")) {
    const Element& xml = step.xml;
    const bool rest = sort == WebStep::Rest;
    const auto field = [&](bool used, std::string_view tag) {
      return used ? std::optional(FieldText(rows, step.text(tag))) : std::nullopt;
    };
    const auto add = [&](NamedFields& list, const Element& each) {
      list.emplace_back(step.variables->expand(each, rest ? "name" : "parameter"),
                        FieldText(rows, step.variables->expand(each, rest ? "field" : "name")));
    };
    url_ = field(xml.flag("urlInField"), "urlField");
    method_ = field(xml.flag("dynamicMethod"), "methodFieldName");
    body_ = rest ? field(xml.has("bodyField"), "bodyField") : field(xml.has("requestEntity"), "requestEntity");
    for (const Element& each : xml.list(rest ? "headers/header" : "lookup/header")) add(headers_, each);
    for (const Element& each : xml.list("parameters/parameter")) add(query_, each);
    for (const Element& each : xml.list("matrixParameters/matrixParameter")) add(matrix_, each);
    for (const Element& each : xml.list("lookup/arg"))
      add(sort == WebStep::Get ? query_ : each.flag("header") ? headers_ : form_, each);
    for (const Element& each : xml.list("lookup/query")) add(form_, each);
    access_.ca_file = step.run.site.settings().ca_file;
    access_.cancelled = data::is_cancelled;
    access_.user = step.text("httpLogin");
    access_.password = reveal_password(xml.text("httpPassword"), *step.variables);
    if (!step.text("proxyHost").empty())
      access_.proxy = fmt::format("http://{}:{}", step.text("proxyHost"), step.integer("proxyPort", 8080));
    const Millis patience = std::max(step.integer("socketTimeout", 0), step.integer("connectionTimeout", 0));
    if (patience > 0) access_.patience = patience;
  }

  Values call(const Chunk& chunk, std::size_t row) {
    try {
      const Millis start = steady_clock();
      const transfer::HttpResponse response = client_.send(request(chunk, row));
      if (response.status == 401 && sort_ != WebStep::Rest) fail("the server asks for a valid user and password");
      const Texts facts{decoded(response), std::to_string(response.status), std::to_string(steady_clock() - start),
                        headers_as_json(response.headers)};
      Values values;
      for (std::size_t i = 0; i < facts.size(); ++i) {
        if (step_.xml.has(kAnswerTags[i])) values.emplace_back(facts[i]);
      }
      return values;
    } catch (const Error& error) {
      throw flow::RowError(error.what(), "http");
    }
  }

 private:
  transfer::HttpRequest request(const Chunk& chunk, std::size_t row) const {
    const auto pairs = [&](const NamedFields& list, std::string_view joint) {
      Texts items;
      for (const auto& [name, text] : list)
        items.push_back(transfer::url_escape(name) + "=" + transfer::url_escape(text(chunk, row)));
      return join(items, joint);
    };
    transfer::HttpRequest request{.url = url_ ? (*url_)(chunk, row) : step_.text("url"), .access = access_};
    request.method = to_upper(method_                  ? (*method_)(chunk, row)
                              : sort_ == WebStep::Post ? "POST"
                                                       : step_.text("method", "GET"));
    if (!matrix_.empty())
      request.url.insert(std::min(request.url.find('?'), request.url.size()), ";" + pairs(matrix_, ";"));
    if (!query_.empty()) request.url += (request.url.find('?') == std::string::npos ? "?" : "&") + pairs(query_, "&");
    for (const auto& [name, text] : headers_) request.headers.emplace_back(name, text(chunk, row));
    if (request.method != "POST" && request.method != "PUT" && request.method != "PATCH") return request;
    if (header_value(request.headers, "Content-Type").empty())
      request.headers.emplace_back("Content-Type", sort_ == WebStep::Rest ? media_type(step_.xml) : "text/xml");
    if (body_ && step_.xml.flag("postafile")) {
      request.body_file = step_.run.site.path((*body_)(chunk, row));
    } else {
      request.body = data::Encoding(encoding_).encode(body_ ? (*body_)(chunk, row) : pairs(form_, "&"));
      if (!request.body) fail("the request has a character that {} lacks", encoding_);
    }
    return request;
  }

  // By the character set that the server names, or else the step's.
  std::string decoded(const transfer::HttpResponse& response) const {
    static const flow::Regex kCharset(R"((?i)charset="?([\w.:-]+))");
    const std::string type = header_value(response.headers, "Content-Type");
    flow::Regex::Groups groups;
    const std::string encoding = kCharset.search(type, groups) ? std::string(groups[1]) : encoding_;
    std::string text;
    if (step_.xml.has(kAnswerTags[0]) && !data::Encoding(encoding).decode(response.body, text))
      fail("the answer is not text in {}", encoding);
    return text;
  }

  const Step& step_;
  WebStep sort_;
  std::string encoding_;
  std::optional<FieldText> url_;
  std::optional<FieldText> method_;
  std::optional<FieldText> body_;
  NamedFields headers_;
  NamedFields query_;
  NamedFields matrix_;
  NamedFields form_;
  transfer::Access access_;
  transfer::HttpClient client_;
};

template <WebStep kSort>
OperatorPtr translate_web(Step& step) {
  step.xml.refuse_text("trustStoreFile", "a Java trust store");
  media_type(step.xml);
  Schema added;
  for (const std::string_view tag : kAnswerTags) {
    const bool number = tag == kAnswerTags[1] || tag == kAnswerTags[2];
    if (step.xml.has(tag)) added.push_back(make_field(step.text(tag), number ? ValueType::Integer : ValueType::String));
  }
  step.error_code = kSort == WebStep::Get ? "HTTP001" : kSort == WebStep::Post ? "HTTPPOST001" : "Rest001";
  step.one_copy_suffices = true;
  const bool only_reads = kSort == WebStep::Get || (kSort == WebStep::Rest && !step.xml.flag("dynamicMethod") &&
                                                    same_name(step.text("method", "GET"), "GET"));
  return chain([&step, added, only_reads](const Rows& rows) {
    const auto caller = std::make_shared<WebCaller>(step, rows, kSort);
    rows.add_by_row(
        added, [caller](const Chunk& chunk, std::size_t row) { return caller->call(chunk, row); }, !only_reads);
  });
}

const StepKinds kWeb{{"HTTP", translate_web<WebStep::Get>},
                     {"HTTPPOST", translate_web<WebStep::Post>},
                     {"Rest", translate_web<WebStep::Rest>, Input::Needed, "A Java trust store"}};

}  // namespace
}  // namespace etl::kettle

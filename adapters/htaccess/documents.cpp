#include "foregate/adapters/htaccess/documents.hpp"

#include "foregate/adapters/htaccess/escape.hpp"
#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

void read_error_document(const Directive& directive, const Reading& reading) {
    using Kind = Ruling::ErrorDocument::Kind;
    const Words words = directive.words(2, 2);
    const unsigned status = ascii::parse_decimal<unsigned>(words[0]).value_or(0);
    if (status < 100 || status > 599) directive.fail(words[0], " is not a status");
    Ruling::ErrorDocument document{status, Kind::text, words[1]};
    if (ascii::iequals(words[1], "default")) {
        document.value.clear();
    } else if (words[1].find(' ') == std::string::npos &&
               (words[1].starts_with('/') || origin_size(words[1]) != 0)) {
        document.kind = words[1].starts_with('/') ? Kind::path : Kind::url;
        document.value =
            escaped(words[1], document.kind == Kind::url ? url_letters : query_letters);
    }
    if (words[1].find("%{") != std::string::npos) {
        reading.skip(directive, "a document with an expression");
    } else if (status == 401 && document.kind == Kind::url) {
        reading.skip(directive, "a URL for 401, which would keep the client from logging in,");
    } else {
        reading.scope->documents.errors.push_back(std::move(document));
    }
}

}  // namespace

bool read_documents(const Directive& directive, const Reading& reading) {
    DocumentRules& rules = reading.scope->documents;
    if (directive.is("DirectoryIndex")) {
        const Words words = directive.words();
        Words& index = rules.index ? *rules.index : rules.index.emplace();
        if (words.size() == 1 && ascii::iequals(words[0], "disabled")) {
            index.clear();
        } else {
            index.insert(index.end(), words.begin(), words.end());
        }
    } else if (directive.is("FallbackResource")) {
        const std::string word = directive.words(1, 1).front();
        rules.fallback = ascii::iequals(word, "disabled") ? "" : escaped(word, query_letters);
    } else if (directive.is("ErrorDocument")) {
        read_error_document(directive, reading);
    } else {
        return false;
    }
    return true;
}

void choose_documents(Round& round) {
    Ruling& ruling = round.ruling;
    for (const Layer& layer : round.layers) {
        const DocumentRules& rules = layer.scope->documents;
        if (rules.index) ruling.index = rules.index;
        if (rules.fallback) ruling.fallback = rules.fallback;
        for (const Ruling::ErrorDocument& document : rules.errors) {
            std::erase_if(ruling.error_documents,
                          [&](const auto& other) { return other.status == document.status; });
            if (!document.value.empty()) ruling.error_documents.push_back(document);
        }
    }
}

}  // namespace foregate::htaccess

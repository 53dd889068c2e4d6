// Sections, and which family each directive belongs to.
#include "foregate/adapters/htaccess/htaccess.hpp"
#include "foregate/adapters/htaccess/likeness.hpp"
#include "foregate/adapters/htaccess/rules.hpp"
#include "foregate/adapters/htaccess/unknown_section.hpp"

namespace foregate::htaccess {
namespace {

FilePattern read_file_pattern(const Directive& section, const Reading& reading) {
    const Words words = section.words(1, 2);
    const bool has_tilde = words.size() == 2;
    if (has_tilde && words[0] != "~") section.fail("it takes one name or pattern");
    if (!has_tilde && section.is("Files")) return {words[0], std::nullopt};
    return {{}, Regex(words.back(), false, section, reading)};
}

void read_directive(const Directive& directive, const Reading& reading, Requirement& group) {
    if (directive.is("Require")) {
        add_member(group, read_require(directive, reading), directive);
        return;
    }
    for (const auto read : {read_rewrite, read_access, read_environment, read_redirect,
                            read_handlers, read_documents, read_header}) {
        if (read(directive, reading)) return;
    }
    doubt_variables(directive, reading);
    reading.skip(directive);
}

// NOLINTBEGIN(misc-no-recursion): read_directives() limits how deep sections nest.

/// Require lines go into `group`.
void read_all(const std::vector<Directive>& directives, const Reading& reading, Requirement& group);

void read_group(const Directive& section, const Reading& reading, Requirement& parent) {
    Requirement group;
    if (section.is("RequireAll")) group.kind = Requirement::Kind::all_of;
    group.negated = section.is("RequireNone");
    group.place = reading.place(section);
    read_all(section.children, reading, group);
    if (group.members.empty()) section.fail("it has no Require line in it");
    add_member(parent, std::move(group), section);
}

void read_section(const Directive& section, const Reading& reading, Requirement& group) {
    Reading inner = reading;
    if (section.is("IfModule")) {
        if (module_test_holds(section)) read_all(section.children, reading, group);
    } else if (section.is("IfVersion")) {
        if (version_test_holds(section, reading)) read_all(section.children, reading, group);
    } else if (is_among(section.name, "Limit LimitExcept")) {
        inner.methods.narrow(section.words(1), section.is("LimitExcept"));
        read_all(section.children, inner, group);
    } else if (is_among(section.name, "RequireAll RequireAny RequireNone")) {
        read_group(section, reading, group);
    } else if (is_among(section.name, "Files FilesMatch")) {
        if (reading.scope->files) {
            reading.skip(section, "as in Apache, a Files section inside another");
            return;
        }
        inner.scope = &reading.rules->sections.emplace_back();
        inner.scope->files = read_file_pattern(section, reading);
        read_all(section.children, inner, inner.scope->access.required);
    } else {
        Rules inside;
        inner.rules = &inside;
        inner.scope = &inside.top;
        read_all(section.children, inner, inside.top.access.required);
        keep_what_hides(std::move(inside), section, reading);
    }
}

void read_all(const std::vector<Directive>& directives, const Reading& reading,
              Requirement& group) {
    for (const Directive& directive : directives) {
        (directive.is_section ? read_section : read_directive)(directive, reading, group);
    }
}

// NOLINTEND(misc-no-recursion)

std::shared_ptr<const Rules> faulty(const std::string& fault) {
    auto rules = std::make_shared<Rules>();
    rules->fault = fault;
    rules->remarks.push_back(fault);
    return rules;
}

}  // namespace

std::shared_ptr<const Rules> parse(std::string_view text, const std::string& file) {
    try {
        auto rules = std::make_shared<Rules>();
        read_all(read_directives(text), {file, rules.get(), &rules->top, {}},
                 rules->top.access.required);
        return rules;
    } catch (const Broken& error) {
        return faulty(ascii::concat(file, ":", error.what()));
    } catch (const Undecided& error) {
        return faulty(error.what());
    }
}

std::shared_ptr<const Rules> unreadable(const std::string& file, std::string_view cause) {
    return faulty(ascii::concat(file, ": ", cause));
}

std::span<const std::string> remarks(const Rules& rules) { return rules.remarks; }

}  // namespace foregate::htaccess

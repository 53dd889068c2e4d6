#include "foregate/adapters/htaccess/rewrite.hpp"

#include "foregate/adapters/htaccess/escape.hpp"
#include "foregate/adapters/htaccess/rules.hpp"

namespace foregate::htaccess {
namespace {

using Next = RewriteRule::Next;
using Parent = RewriteRules::Options::Parent;

constexpr unsigned max_restarts = 1000;
constexpr std::size_t max_target = 16384;

/// The rewrite directives in force: those of the innermost scope with any, and what it inherits.
struct Merged {
    void merge(const Layer& next) {
        const RewriteRules& own = next.scope->rewrite;
        const Parent handed_down = options.inherit_down;
        layer = &next;
        is_on = own.engine.value_or(is_on);
        options = own.options.value_or(options);
        if (!own.base.empty() || !options.merges_base) base = own.base;

        Parent parent = options.inherit;
        if (parent == Parent::ignored && !options.ignores_inherit_down) parent = handed_down;
        if (parent == Parent::ignored) rules.clear();
        auto at = rules.insert(parent == Parent::before ? rules.end() : rules.begin(),
                               own.rules.size(), nullptr);
        for (const RewriteRule& rule : own.rules) *at++ = &rule;
    }

    const Layer* layer = nullptr;
    bool is_on = false;
    RewriteRules::Options options;
    std::string_view base;
    std::vector<const RewriteRule*> rules;
};

long leading_number(std::string_view text) {
    text = ascii::trim(text);
    take_prefix(text, "+");
    long number = 0;
    std::from_chars(text.begin(), text.end(), number);
    return number;
}

std::strong_ordering compare(const RewriteCondition& condition, std::string_view subject) {
    const std::string_view operand = condition.operand;
    if (condition.kind == RewriteCondition::Kind::number) {
        return leading_number(subject) <=> leading_number(operand);
    }
    if (condition.any_case) return ascii::lowered(subject) <=> ascii::lowered(operand);
    // To mod_rewrite the longer text is the greater.
    return std::pair(subject.size(), subject) <=> std::pair(operand.size(), operand);
}

/// One pass over the rules. As in Apache, it works on the file's path, which stands for the URL
/// until the end.
class Rewriter {
public:
    Rewriter(Round& round, const Merged& merged)
        : round_(round), merged_(merged), folder_(*merged.layer->folder) {}
    Rewriter(const Rewriter&) = delete;
    Rewriter& operator=(const Rewriter&) = delete;
    ~Rewriter() {
        round_.file = round_.visit.file;
        round_.path_info = round_.visit.path_info;
        round_.query = round_.visit.query;
    }

    void run() {
        run_rules();
        if (last_ == nullptr || round_.is_answered()) return;
        if (origin_size(file_) != 0) {
            redirect();
        } else {
            start_round();
        }
    }

private:
    void run_rules() {
        const auto& rules = merged_.rules;
        unsigned restarts = 0;
        find_subject();
        for (std::size_t i = 0; i < rules.size();) {
            const RewriteRule& rule = *rules[i++];
            if (is_skipped(rule)) continue;
            if (!matches(rule)) {
                while (i < rules.size() && rules[i - 1]->chained) ++i;
                continue;
            }
            apply(rule);
            if (rule.next == Next::restart) ++restarts;
            if (restarts > max_restarts || file_.size() + query_.size() > max_target) {
                round_.refuse(500, rule.place + ": it loops, or makes a URL that is too long");
            }
            if (round_.is_answered()) return;
            if (rule.next == Next::end) round_.ruling.ends_rewriting = true;
            if (rule.next >= Next::stop) return;
            i = rule.next == Next::restart ? 0 : i + rule.skip;
        }
    }

    [[nodiscard]] bool is_skipped(const RewriteRule& rule) const {
        const Visit::Skips skips = round_.visit.skips;
        if (skips == Visit::Skips::nothing || rule.refusal != 0 || !rule.complaint.empty())
            return false;
        return rule.redirect != 0 || (skips == Visit::Skips::substitutions && rule.path);
    }

    void find_subject() {
        subject_ = round_.file;
        if (!round_.path_info.empty()) subject_ = joined_.assign(round_.file) += round_.path_info;
        if (!merged_.layer->scope->files && subject_.starts_with(folder_.path)) {
            subject_.remove_prefix(folder_.path.size());
        }
    }

    [[nodiscard]] Sources sources(const RewriteRule& rule) const {
        return {round_, rule_groups_, condition_groups_, nullptr, &rule.place};
    }

    bool matches(const RewriteRule& rule) {
        rule_groups_ = {};
        if (!rule.pattern || rule.pattern->matches(subject_, &rule_groups_) == rule.negated) {
            return false;
        }
        if (!rule.complaint.empty()) throw Undecided(rule.complaint);
        condition_groups_ = {};
        const auto& conditions = rule.conditions;
        for (std::size_t i = 0; i < conditions.size(); ++i) {
            if (holds(conditions[i], rule) != conditions[i].negated) {
                while (i < conditions.size() && conditions[i].or_next) ++i;
            } else if (!conditions[i].or_next) {
                return false;
            }
        }
        return true;
    }

    bool holds(const RewriteCondition& condition, const RewriteRule& rule) {
        std::string& text = tested_[spare_];
        text.clear();
        condition.subject.append_to(text, sources(rule));
        if (condition.pattern) {
            if (condition.negated) return condition.pattern->matches(text);
            if (!condition.pattern->matches(text, &condition_groups_)) return false;
            spare_ = 1 - spare_;
            return true;
        }
        if (condition.kind == RewriteCondition::Kind::file) {
            return text.starts_with('/') && round_.visit.world.test(condition.file_test, text);
        }
        const std::strong_ordering order = compare(condition, text);
        const char unequal = std::is_lt(order) ? '<' : '>';
        return condition.orders.find(std::is_eq(order) ? '=' : unequal) != std::string_view::npos;
    }

    void apply(const RewriteRule& rule) {
        Sources escaping = sources(rule);
        if (rule.escaping) escaping.escaping = &*rule.escaping;
        const auto expand = [&](const std::optional<Template>& part) {
            return part ? part->expand(escaping) : std::string();
        };
        std::string path = expand(rule.path);
        std::string query = expand(rule.query);
        std::string fragment = expand(rule.fragment);
        for (const Template& variable : rule.variables) assign(variable.expand(sources(rule)));
        if (rule.media_type) {
            round_.ruling.media_type =
                without_controls(ascii::lowered(rule.media_type->expand(sources(rule))));
        }
        if (rule.refusal != 0) {
            round_.trace(rule.place, ": refuses with ", rule.refusal);
            round_.refuse(rule.refusal);
        } else if (rule.path) {
            round_.trace(rule.place, ": \"", subject_, "\" becomes \"", path, "\"");
            last_ = &rule;
            fragment_ = std::move(fragment);
            set_query(rule, std::move(query));
            set_path(rule, std::move(path));
        } else {
            round_.trace(rule.place, ": matches \"", subject_, "\"");
        }
    }

    void assign(std::string_view text) const {
        if (take_prefix(text, "!")) {
            round_.set_variable(text, std::nullopt);
        } else {
            const std::string_view name = ascii::take_until(text, ':');
            round_.set_variable(name, std::string(text));
        }
    }

    void set_query(const RewriteRule& rule, std::string query) {
        if (rule.drops_query) round_.query = {};
        if (!rule.query || (rule.appends_query && query.empty())) return;
        if (rule.appends_query) query.append("&").append(round_.query);
        if (query.ends_with('&')) query.pop_back();
        round_.query = query_ = std::move(query);
    }

    void set_path(const RewriteRule& rule, std::string path) {
        const Request& request = round_.visit.request;
        if (!path.starts_with('/') && origin_size(path) == 0) path.insert(0, folder_.path);
        added_origin_ = 0;
        if (rule.redirect != 0 && path.starts_with('/')) {
            const std::string origin = ascii::concat(request.scheme(), "://", request.host);
            path = origin + url_of(path);
            added_origin_ = origin.size();
        }
        round_.file = file_ = std::move(path);
        if (rule.drops_path_info) round_.path_info = {};
        find_subject();
    }

    [[nodiscard]] std::string url_of(std::string_view path) const {
        const Visit& visit = round_.visit;
        if (path.starts_with(folder_.path)) {
            return ascii::concat(merged_.base.empty() ? folder_.url : merged_.base,
                                 path.substr(folder_.path.size()));
        }
        if (path.starts_with(visit.root) && path.substr(visit.root.size()).starts_with('/')) {
            return ascii::concat(visit.mount, path.substr(visit.root.size()));
        }
        return std::string(path);
    }

    void redirect() {
        const std::string_view url = std::string_view(file_).substr(added_origin_);
        const std::size_t origin = origin_size(url);
        const bool keeps = last_->keeps_escapes;
        std::string target = escaped(url.substr(0, origin), path_letters);
        const std::string_view path = origin == 0 ? with_one_slash(url) : url.substr(origin);
        target += escaped(path, keeps ? path_letters : plain_letters);
        if (!round_.query.empty()) {
            const bool is_encoded = keeps || round_.query == round_.visit.query;
            target.append("?") += escaped(round_.query, is_encoded ? query_letters : plain_letters);
        }
        if (last_->fragment) target.append("#") += escaped(fragment_, url_letters);
        round_.ruling.action = Ruling::Action::redirect;
        round_.ruling.status = last_->redirect == 0 ? 302 : last_->redirect;
        round_.ruling.target = std::move(target);
    }

    void start_round() {
        const Visit& visit = round_.visit;
        Ruling& ruling = round_.ruling;
        if (file_ != visit.file) {
            ruling.target = escaped(with_one_slash(url_of(file_)), path_letters);
        } else if (round_.query != visit.query) {
            // Apache drops a rewrite to the same file, but for its query.
            ruling.target = escaped(visit.url, plain_letters);
            ruling.ends_rewriting = true;
        } else {
            round_.trace("the rewrite is dropped, as it leads to the same file");
            return;
        }
        if (!round_.query.empty())
            ruling.target.append("?") += escaped(round_.query, query_letters);
        ruling.action = Ruling::Action::rewrite;
    }

    Round& round_;
    const Merged& merged_;
    const Folder& folder_;

    std::string_view subject_;  // What patterns are matched against.
    std::string joined_;
    Groups rule_groups_;
    Groups condition_groups_;
    std::array<std::string, 2> tested_;  // condition_groups_ points into the one that is not spare.
    std::size_t spare_ = 0;

    const RewriteRule* last_ = nullptr;  // The last that changed the target.
    std::string file_;
    std::string query_;
    std::string fragment_;
    std::size_t added_origin_ = 0;  // Later rules see a whole URL, but the client need not.
};

}  // namespace

void rewrite(Round& round) {
    if (!round.visit.rewrites) return;
    Merged merged;
    for (const Layer& layer : round.layers) {
        if (layer.scope->rewrite.is_present) merged.merge(layer);
    }
    if (!merged.is_on || merged.rules.empty()) return;
    const bool lacks_slash = round.visit.file.size() + 1 == merged.layer->folder->path.size();
    if (lacks_slash && !merged.options.allows_no_slash) return;
    Rewriter(round, merged).run();
}

}  // namespace foregate::htaccess

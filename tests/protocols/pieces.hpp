// Ways to cut a byte stream up, as a network may, and seeded inputs for property tests.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace foregate::test {

/// Each piece is a copy, so that AddressSanitizer sees a parser that reads past one.
using Pieces = std::vector<std::string>;

/// `text` cut in two at every offset, and then into single bytes.
inline std::vector<Pieces> every_split(std::string_view text) {
    std::vector<Pieces> splits;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        splits.push_back({std::string(text.substr(0, at)), std::string(text.substr(at))});
    }
    Pieces& bytes = splits.emplace_back();
    for (const char c : text) bytes.emplace_back(1, c);
    return splits;
}

/// The same sequence on every run and with every standard library.
class Random {
public:
    std::size_t below(std::size_t limit) { return engine_() % limit; }

    std::string bytes(std::size_t size) {
        std::string text(size, '\0');
        for (char& c : text) c = static_cast<char>(engine_());
        return text;
    }

    /// Up to `most` of `words`, joined.
    std::string phrase(const std::vector<std::string_view>& words, std::size_t most) {
        std::string text;
        for (std::size_t left = below(most + 1); left > 0; --left) {
            text += words[below(words.size())];
        }
        return text;
    }

    Pieces split(std::string_view text, std::size_t longest = 16) {
        Pieces pieces;
        while (!text.empty()) {
            text.remove_prefix(pieces.emplace_back(text.substr(0, 1 + below(longest))).size());
        }
        return pieces;
    }

    /// `text` with a few bytes replaced, added or removed, mostly by ones that delimit.
    std::string damage(std::string text) {
        static constexpr std::string_view delimiters = "\r\n :;,\t0%/";
        for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
            const char c = below(4) == 0 ? bytes(1)[0] : delimiters[below(delimiters.size())];
            const std::size_t at = below(text.size());
            const std::size_t removed = below(2);
            text.replace(at, removed, below(2), c);
        }
        return text;
    }

private:
    std::mt19937 engine_{9112};  // NOLINT(bugprone-random-generator-seed)
};

/// Bytes in which a lost, repeated or misplaced run shows. Megabytes of them are cheap.
inline std::string patterned(std::size_t size) {
    std::string text = Random().bytes(std::min<std::size_t>(size, 4099));
    while (text.size() < size) text.append(text, 0, size - text.size());
    return text;
}

}  // namespace foregate::test

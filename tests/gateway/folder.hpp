#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace foregate::test {

/// A new folder, which is removed with all that it holds.
class Folder {
public:
    Folder() {
        if (::mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::string& path() const { return path_; }

    /// Makes a file, and the folders above it. `name` starts with a slash.
    void add(const std::string& name, std::string_view contents = {}) const {
        const std::filesystem::path file = path_ + name;
        std::filesystem::create_directories(file.parent_path());
        std::ofstream(file) << contents;
    }

private:
    std::string path_ = testing::TempDir() + "foregate-XXXXXX";
};

}  // namespace foregate::test

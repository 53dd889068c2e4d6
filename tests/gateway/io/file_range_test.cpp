#include "foregate/gateway/io/file_range.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include <algorithm>

#include "gateway/folder.hpp"
#include "gateway/on_loop.hpp"

namespace foregate::test {
namespace {

constexpr std::size_t file_size = std::size_t{4} << 20;

class PageIn : public testing::Test {
protected:
    PageIn() {
        folder.add("/file", std::string(file_size, 'x'));
        const std::string name = folder.path() + "/file";
        range.file = std::make_shared<UniqueFd>(::open(name.c_str(), O_RDONLY | O_CLOEXEC));
    }

    /// The share of the file that is in the page cache.
    [[nodiscard]] double cached() const {
        std::vector<unsigned char> pages(file_size / static_cast<std::size_t>(::getpagesize()));
        void* map = ::mmap(nullptr, file_size, PROT_READ, MAP_SHARED, range.file->get(), 0);
        checked(::mincore(map, file_size, pages.data()), "mincore");
        ::munmap(map, file_size);
        const auto count = std::ranges::count_if(pages, [](auto page) { return page % 2 == 1; });
        return static_cast<double>(count) / static_cast<double>(pages.size());
    }

    /// Returns whether it left the loop.
    [[nodiscard]] bool run_page_in() const {
        bool waited = false;
        on_loop([&]() -> Task<> {
            const Task<> task = page_in(range);
            waited = !task.done();
            co_await task;
        });
        return waited;
    }

    Folder folder;
    FileRange range{.file = nullptr, .offset = 0, .size = file_size};
};

TEST_F(PageIn, AColdFileIsReadOffTheLoop) {
    ::fdatasync(range.file->get());
    ::posix_fadvise(range.file->get(), 0, 0, POSIX_FADV_DONTNEED);
    if (cached() > 0) GTEST_SKIP() << "this file system keeps its files in memory";
    EXPECT_TRUE(run_page_in());
    EXPECT_EQ(cached(), 1);
}

TEST_F(PageIn, AWarmFileCostsNoWait) {
    char byte = 0;
    const iovec space{.iov_base = &byte, .iov_len = 1};
    if (::preadv2(range.file->get(), &space, 1, 0, RWF_NOWAIT) < 0) {
        GTEST_SKIP() << "this file system cannot tell what is cached";
    }
    EXPECT_FALSE(run_page_in());
}

TEST_F(PageIn, AnErrorIsLeftForTheReadThatFollows) {
    range.file = std::make_shared<UniqueFd>();
    EXPECT_TRUE(run_page_in());
}

}  // namespace
}  // namespace foregate::test

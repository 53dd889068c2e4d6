// What ThreadSanitizer needs in order to run these tests.
#ifdef __SANITIZE_THREAD__

#include "foregate/gateway/io/pipe.hpp"

// libstdc++ counts the references to an exception, and to its message, in code that the sanitizer
// cannot see. So whichever thread frees one would seem to race with its readers.
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
    return "race:std::__exception_ptr::exception_ptr::_M_release\n"
           "race:std::logic_error::~logic_error\n"
           "race:std::runtime_error::~runtime_error\n";
}

// The sanitizer's own is a plain fork, after which a signal may be sent to a process group that
// the child has yet to make. This one waits until the child has closed its descriptors.
extern "C" pid_t vfork() noexcept {
    foregate::Pipe pipe;
    const pid_t pid = ::fork();
    if (pid == 0) {
        pipe.writer.release();
        return 0;
    }
    pipe.writer = {};
    char byte = 0;
    static_cast<void>(::read(pipe.reader.get(), &byte, 1));
    return pid;
}

#endif

// A libfcgi program. The path says what it does, and every request leaves a line in `runs`.
#include <fcgiapp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void repeat(FCGX_Stream* stream, const char* times) {
    for (long left = strtol(times, NULL, 10); left > 0; --left) FCGX_PutChar('x', stream);
}

static void misbehave(const char* path) {
    if (!strcmp(path, "/crash")) raise(SIGKILL);
    if (!strcmp(path, "/crash-once") && unlink("fuse") == 0) raise(SIGKILL);
    while (!strcmp(path, "/hold") && access("go", F_OK) != 0) usleep(10000);
}

int main(int argc, char** argv) {
    FCGX_Stream* in;
    FCGX_Stream* out;
    FCGX_Stream* err;
    FCGX_ParamArray variables;
    while (FCGX_Accept(&in, &out, &err, &variables) >= 0) {
        const char* path = FCGX_GetParam("PATH_INFO", variables);
        const char* query = FCGX_GetParam("QUERY_STRING", variables);
        FILE* runs = fopen("runs", "a");
        fprintf(runs, "%s\n", path);
        fclose(runs);

        misbehave(path);
        FCGX_FPrintF(out, "X-Pid: %d\r\n\r\n", getpid());
        if (!strcmp(path, "/ignore")) continue;
        if (!strcmp(path, "/print")) repeat(out, query);
        // NOLINTNEXTLINE(concurrency-mt-unsafe): it has one thread
        if (!strcmp(path, "/getenv") && getenv(query)) FCGX_PutS(getenv(query), out);
        if (!strcmp(path, "/variable")) FCGX_PutS(FCGX_GetParam(query, variables), out);
        if (!strcmp(path, "/argument") && argc > 1) FCGX_PutS(argv[1], out);
        if (!strcmp(path, "/complain")) {
            repeat(err, query);
            FCGX_PutS("\nthe last complaint\n", err);
        }
        FCGX_FFlush(out);
        if (!strcmp(path, "/cut")) raise(SIGKILL);
        while (!strcmp(path, "/endless") && FCGX_FFlush(out) == 0) {
            repeat(out, "1");
            usleep(10000);
        }
        for (int byte; (byte = FCGX_GetChar(in)) != EOF;) FCGX_PutChar(byte, out);
        if (!strcmp(path, "/exit")) break;
    }
    FCGX_Finish();
}

// The least that a libfcgi program can do. Its listening socket is descriptor 0.

#include <fcgiapp.h>

int main(void) {
    FCGX_Stream* in;
    FCGX_Stream* out;
    FCGX_Stream* err;
    FCGX_ParamArray variables;
    while (FCGX_Accept(&in, &out, &err, &variables) >= 0) {
        FCGX_PutS("Content-Type: text/plain\r\nContent-Length: 13\r\n\r\nHello, world!", out);
    }
    return 0;
}

#!/bin/sh
printf 'Content-Type: text/plain\n\n'
printf 'Hello from CGI, process %s\n' "$$"
printf '%s %s\n' "$REQUEST_METHOD" "$REQUEST_URI"

#!/bin/sh
printf 'Content-Type: text/plain\n\nHello from CGI\n'

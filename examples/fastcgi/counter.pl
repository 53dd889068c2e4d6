#!/usr/bin/perl
# A FastCGI program keeps running, so it can remember. It needs FCGI.pm (libfcgi-perl).
use strict;
use warnings;
use FCGI;

my $request = FCGI::Request();
my $served  = 0;
while ( $request->Accept() >= 0 ) {
    $served++;
    print "Content-Type: text/plain\r\n\r\n";
    print "Hello from FastCGI, request $served of process $$\n";
}

# What the other files need of the system. No module is loaded for it, not even a core one, since a
# script would find it loaded. The gateway supplies the numbers that differ between machines.
package Foregate::System;
use strict;

my %number;

sub learn_numbers {
    %number = map { /(\w+)=(\d+)/ ? ($1, 0 + $2) : () } split ' ', $_[0];
    die "it is built for another kind of machine\n" if $number{pointer} != length pack 'P', undef;
}

# Exits without END blocks or destructors.
sub leave { syscall $number{exit_group}, 0 + $_[0] }

sub close_descriptor { syscall $number{close}, 0 + $_[0] }

sub copy_descriptor {
    my ($from, $to, $close_on_exec) = @_;
    syscall($number{dup3}, 0 + $from, 0 + $to, $close_on_exec ? $number{O_CLOEXEC} : 0) >= 0
        or die "dup3: $!\n";
}

sub non_blocking_pipe {
    my $ends = "\0" x 8;
    syscall($number{pipe2}, $ends, $number{O_NONBLOCK}) == 0 or die "pipe2: $!\n";
    return unpack 'i2', $ends;
}

# One read. It gives nothing at the end, and on an error.
sub read_descriptor {
    my ($descriptor, $most) = @_;
    my $bytes = "\0" x $most;
    my $size = syscall $number{read}, 0 + $descriptor, $bytes, 0 + $most;
    return $size > 0 ? substr $bytes, 0, $size : '';
}

sub write_descriptor {
    my ($descriptor, $bytes) = @_;
    ($bytes) = "$bytes" =~ /(.*)/s;
    return syscall($number{write}, 0 + $descriptor, $bytes, length $bytes) >= 0;
}

# A short message from a socket, and the descriptors that came with it.
sub receive {
    my ($socket) = @_;
    my ($message, $rights) = ("\0" x 32, "\0" x 64);
    vec($_, 0, 8) = 0 for $message, $rights;    # The kernel writes here, so neither may be shared.
    my $vector = pack 'P L!', $message, length $message;
    my $header = pack 'P I x![P] P L! P L! i x![P]', undef, 0, $vector, 1, $rights, 64, 0;
    my $size = syscall $number{recvmsg}, 0 + $socket, $header, 0;
    return if $size <= 0;
    return substr($message, 0, $size), unpack 'x[L!] x[i2] i4', $rights;
}

sub read_all {
    my ($handle) = @_;
    my $text = '';
    1 while sysread $handle, $text, 1 << 16, length $text;
    return $text;
}

sub slurp {
    open my $handle, '<:raw', $_[0] or return;
    return read_all($handle);
}

sub list {
    opendir my $folder, $_[0] or die "$_[0]: $!\n";
    return grep { !/^\./ } readdir $folder;
}

sub load {
    my ($file) = @_;

    package main;    # As for a script's `use`: a file with no package line belongs there.
    require $file;
}

1;

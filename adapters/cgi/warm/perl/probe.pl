# Chooses the libraries to load ahead of a request, by trying them in throwaway processes.
#
# A library is chosen if the script is sure to `use` it before it can have changed how that goes,
# and if loading it depends on neither the request, the moment nor the process.
package Foregate::Probe;
use strict;

my @WATCHED = qw(
    time times localtime gmtime rand srand getppid getpgrp setpgrp sleep alarm umask chdir
    fork system exec readpipe kill open sysopen opendir dbmopen socket pipe
    mkdir rmdir unlink rename link symlink chmod chown utime truncate
);
my $ASSIGNED = qr/\s*(?:\|\||\/\/|\.)?=[^=~>]/;
my $OVERRIDES = qr/\*\W*CORE::GLOBAL::(?!die\b)[^;\s]*$ASSIGNED/;
my $DISTURBS = qr/$OVERRIDES|(?:\$ENV\{[^}]*\}|%ENV|\$\w+::[\w:]+)$ASSIGNED|delete\W+ENV/;
my $ONLY_EXTENDS_INC = qr/\s*\{\s*(?:push|unshift)\W+INC\b[^;{}]*;?\s*\}/;

my ($paths, $is_library, $report, $trying, %visited);

sub tell_parent { syswrite $report, join("\t", @_) . "\n" }

sub refuse {
    my ($fault) = @_;
    return if !$trying;
    tell_parent('fault', $fault);
    Foregate::System::leave(1);
}

# Any use of what is tied to this class is a fault.
package Foregate::Probe::Tripwire {
    sub TIESCALAR { my ($class, $name) = @_; return bless \$name, $class }
    sub TIEHANDLE { goto &TIESCALAR }
    sub DESTROY   { }
    sub AUTOLOAD  { Foregate::Probe::refuse("uses ${$_[0]}") }
}

# Stands for %ENV. Only variables that are the same for every request may be read.
package Foregate::Probe::Environment {
    sub TIEHASH { my ($class, %fields) = @_; return bless \%fields, $class }
    sub DESTROY { }
    sub AUTOLOAD { Foregate::Probe::refuse('lists or changes the environment') }
    sub EXISTS { return defined FETCH(@_) }

    sub FETCH {
        my ($self, $name) = @_;
        my $varies = grep { index($name, $_) == 0 } @{$self->{prefixes}};
        Foregate::Probe::refuse("reads $name") if $varies;
        return $self->{values}{$name};
    }
}

sub watch {
    my ($prefixes) = @_;
    no strict 'refs';
    local $SIG{__WARN__} = sub { };
    if ($paths->{'Time/HiRes.pm'}) {
        require Time::HiRes;
        for my $name (qw(time gettimeofday clock_gettime)) {
            *{"Time::HiRes::$name"} = sub { refuse("calls $name") };
        }
    }
    for my $name (@WATCHED) {
        my $prototype = prototype "CORE::$name";
        $prototype = defined $prototype ? "($prototype)" : '';
        *{"CORE::GLOBAL::$name"} = eval "sub $prototype { refuse('calls $name') }";
    }
    tie my %environment, 'Foregate::Probe::Environment', prefixes => $prefixes, values => {%ENV};
    tie my $pid,   'Foregate::Probe::Tripwire', '$$';
    tie my $start, 'Foregate::Probe::Tripwire', '$^T';
    (*ENV, *{'$'}, *{"\cT"}) = (\%environment, \$pid, \$start);
    tie *{"main::$_"}, 'Foregate::Probe::Tripwire', $_ for qw(STDIN STDOUT STDERR);
}

sub process_state {
    my @handlers = map { $SIG{$_} || '' } grep { !/^__/ } sort keys %SIG;
    return join ' ', @INC, @handlers, map { Foregate::System::list("/proc/self/$_") } qw(fd task);
}

# Tries a library in a fork, and loads it here too if that went well.
sub passes {
    my ($file) = @_;
    my $pid = fork // return 0;
    if ($pid == 0) {
        tell_parent('trying', $file);
        $trying = 1;
        my ($state, %before) = (process_state(), %INC);
        eval { Foregate::System::load($file); 1 } or refuse('fails');
        refuse('leaves a descriptor, a thread, a handler or a folder in @INC')
            if process_state() ne $state;
        for my $name (grep { !$before{$_} } keys %INC) {
            my $path = $INC{$name} // next;
            refuse("needs the script's $name")
                if $path ne ($paths->{$name} // '') || !$is_library->($path);
        }
        Foregate::System::leave(0);
    }
    waitpid $pid, 0;
    return 0 if $? != 0;
    Foregate::System::load($file);
    tell_parent('load', $file);
    return 1;
}

# Follows the `use` lines of a file in order. Returns whether those after it may be followed.
sub follow {
    my ($path, $is_own) = @_;
    tell_parent('source', $path);
    my $text = Foregate::System::slurp($path) // return 0;
    $text =~ s/^__(?:END|DATA)__\b.*//ms;
    $text =~ s/^=[a-z].*?(?:^=cut\b|\z)//msg;
    $text =~ s/^\s*#.*//mg;
    while ($text =~ /(?:^|;)\s*(?:use|no)\s+([A-Za-z_][\w:]*)|\bBEGIN\b(?!$ONLY_EXTENDS_INC)/mg) {
        return !$is_own && $text !~ $DISTURBS if !defined $1;
        my $file = "$1.pm" =~ s{::}{/}gr;
        my $used = $paths->{$file};
        next if !$used || $visited{$file}++;
        if ($is_library->($used) && passes($file)) {
            return 0 if Foregate::System::slurp($used) =~ $OVERRIDES;
        }
        elsif (!follow($used, !$is_library->($used))) {
            return 0;
        }
    }
    return $text !~ $DISTURBS;
}

# `$paths` is %INC as a run had it once the script was compiled. Returns lists by kind: `load`
# has the files to require, `source` those that the choice rests on, and `fault` the reasons.
sub examine {
    (my $script, $paths, $is_library, my $prefixes) = @_;
    pipe my $reader, $report or die "pipe: $!\n";
    binmode $_ for $reader, $report;
    my $pid = fork // die "fork: $!\n";
    if ($pid == 0) {
        Foregate::System::copy_descriptor(0, $_) for 1 .. 3;
        eval { watch($prefixes); follow($script, 1) };
        Foregate::System::leave(0);
    }
    close $report;
    my (%found, $subject);
    for (split /\n/, Foregate::System::read_all($reader)) {
        my ($kind, $text) = /(\w+)\t(.*)/ or next;
        $subject = $text if $kind eq 'trying';
        push @{$found{$kind}}, $kind eq 'fault' ? "$subject $text" : $text;
    }
    waitpid $pid, 0;
    return map { $_ => $found{$_} // [] } qw(load source fault);
}

1;

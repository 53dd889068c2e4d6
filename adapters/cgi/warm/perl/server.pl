# The warm interpreter of one Perl script. interpreter.hpp gives the protocol.
#
# This runs in a BEGIN block, before perl has read the script's first line. Each fork returns from
# it, and perl then compiles, runs and ends the script just as it does when cold.
package Foregate::Server;
use strict;

my ($CONTROL, $SCRIPT) = (3, 5);
my ($script, $folder, $server, @lessons, $is_learning);

# The path whose change shows that $file has appeared in $folder. A script's own folders change for
# other reasons, so there it is the first part that is missing, and not the folder that lacks it.
sub sentinel {
    my ($path, $file, $is_own) = @_;
    for my $part (split m{/}, $file) {
        return $is_own ? "$path/$part" : $path if !-e "$path/$part";
        $path .= "/$part";
    }
    return $path;
}

# Loads what the lesson calls for. Returns the faults, and the paths that must not change.
sub preload {
    my ($lesson, $prefixes) = @_;
    my (@folders, %paths, %seen);
    for (split /\n/, $lesson) {
        my ($name, $path) = /(.*?)\t(.*)/ or next;
        if    ($name ne '')     { $paths{$name} = $path }
        elsif (!$seen{$path}++) { push @folders, $path }
    }
    my %libraries = map { $_ => 1 } grep { m{^/} && index("$_/", "$folder/") != 0 } @INC;
    my $is_library = sub { my ($path) = @_; grep { index($path, "$_/") == 0 } keys %libraries };
    my %found = Foregate::Probe::examine($script, \%paths, $is_library, [split ' ', $prefixes]);
    Foregate::System::load($_) for @{$found{load}};

    my %sources = map { $_ => 1 } @{$found{source}};
    for my $file (keys %INC) {
        for my $candidate (@folders) {
            $sources{sentinel($candidate, $file, !$libraries{$candidate})} = 1;
            last if -e "$candidate/$file";
        }
    }
    return join('; ', @{$found{fault}}), keys %sources;
}

# A fork copies each page that it writes to, so its values should not go in old pages' gaps.
sub fill_holes {
    our @filling;
    $#filling = 6000;
    $filling[$_] = 'x' x (20 + $_ % 3 * 16) for 0 .. $#filling;
}

# Returns in each fork, with the descriptors of its request.
sub serve {
    my %children;
    local @SIG{qw(TERM PIPE)} = ('IGNORE') x 2;    # The end of the socket ends us.
    while (my ($message, @descriptors) = Foregate::System::receive($CONTROL)) {
        if ($message ne 'fork') {
            delete $children{$message};
            waitpid $message, 0;
            my $lesson = @lessons ? Foregate::System::read_descriptor($lessons[0], 1 << 16) : '';
            Foregate::System::write_descriptor($CONTROL, "$?\n$lesson");
            next;
        }
        my $pid = fork // last;
        return @descriptors if $pid == 0;
        $children{$pid} = 1;
        setpgrp $pid, $pid;
        Foregate::System::close_descriptor($_) for @descriptors;
        Foregate::System::write_descriptor($CONTROL, $pid);
    }
    kill 'TERM', keys %children;
    Foregate::System::leave(0);
}

sub enter_request {
    my @descriptors = @_;
    Foregate::System::close_descriptor($CONTROL);
    my $variables = '';
    while ($variables !~ /\0\0\z/) {
        my $more = Foregate::System::read_descriptor($descriptors[3], 1 << 12);
        Foregate::System::leave(0) if $more eq '';
        $variables .= $more;
    }
    Foregate::System::copy_descriptor($descriptors[$_], $_) for 0 .. 2;
    Foregate::System::close_descriptor($_) for @descriptors, @lessons;

    # Forks would share one position in the script.
    open my $source, '<', $script or die "Can't open perl script \"$script\": $!\n";
    Foregate::System::copy_descriptor(fileno $source, $SCRIPT, 'close on exec');
    close $source;

    my $taint = substr $^X, 0, 0;
    for (split /\0/, $variables) {
        my ($name, $value) = split /=/, $_, 2;
        $ENV{$name} = $value . $taint;
    }
    $^T = time;
}

# The script may not find a descriptor of ours, so the pipe is opened only now.
sub teach {
    local ($!, $@, $^W);
    my @lines = map { "\t$_\n" } grep { !ref } @INC;
    push @lines, map { "$_\t$INC{$_}\n" } grep { $INC{$_} && !ref $INC{$_} } keys %INC;
    open my $pipe, '>:raw', "/proc/$server/fd/$lessons[1]" or return;
    Foregate::System::write_descriptor(fileno $pipe, join '', @lines);
}

INIT { teach() if $is_learning }

sub prepare {
    open my $control, '<&', $CONTROL or die "the gateway's socket: $!\n";
    binmode $control;
    sysread $control, my $settings, 1 << 18;
    close $control;
    ($script, my ($prefixes, $numbers, $lesson)) = $settings =~ /(.*)\0(.*)\0(.*)\0(.*)/s;
    ($folder, $server, $is_learning) = ($script =~ s{/[^/]*\z}{}r, $$, $lesson eq '');
    Foregate::System::learn_numbers($numbers);
    join(' ', (stat $script)[0, 1]) eq join(' ', (stat "/proc/self/fd/$SCRIPT")[0, 1])
        or die "perl has not opened the script as expected\n";

    delete $INC{'strict.pm'};    # Only we have asked for it so far.
    delete $main::{'strict::'};
    my ($faults, @sources) = $is_learning ? '' : preload($lesson, $prefixes);
    @lessons = Foregate::System::non_blocking_pipe() if $is_learning;
    my @ready = (join(' ', sort keys %INC), $faults, $^X, $script, @sources);
    Foregate::System::write_descriptor($CONTROL, join "\0", @ready);
}

sub main {
    prepare();
    fill_holes();
    enter_request(serve());
    ($?, $!) = (0, 0);
}

1;

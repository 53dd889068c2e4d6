"""A Perl script sees and does the same, warm and cold."""

import pytest


@pytest.fixture
def with_libraries(twins, tmp_path):
    return lambda: twins("-e", f"PERL5LIB={tmp_path}/lib")


@pytest.mark.parametrize("flags", ["", " -w", " -T", " -wT", " -w -T", " -I/nowhere", " --"])
def test_it_starts_as_the_main_program(twins, perl, flags):
    perl(
        r"""
        use Scalar::Util 'tainted';
        use Cwd;
        $unstrict = $unstrict = join ',', map { $_ // '' } caller;
        print "$0 [$unstrict] @ARGV @INC $^W ${^TAINT} ${^GLOBAL_PHASE} $^S ", __FILE__, __LINE__;
        print getcwd, tainted($ENV{REQUEST_URI}), getpgrp == $$, $^T <= time, "\n";
        print join(' ', sort keys %INC), map({ $SIG{$_} // '-' } qw(TERM PIPE CHLD)), "\n";
        open STATUS, '/proc/self/status';
        print grep { /^Sig(Blk|Ign|Cgt)/ } <STATUS>;
        $ENV{PATH} = '/bin';
        print `ls /proc/self/fd`, <DATA>;
        __DATA__
        the data
        """,
        first_line=f"#!/usr/bin/perl{flags}",
    )
    both = twins()
    both.warm_up("/s", "Scalar/Util.pm Cwd.pm")
    assert both.same("/s").endswith("0\n1\n2\n3\nthe data\n")
    both.same("/s")


def test_nothing_passes_from_one_request_to_the_next(twins, perl):
    perl(
        r"""
        use CGI;
        print join ',', CGI::param('a'), $CGI::mark++,
            $ENV{HTTP_X_SECRET}, `printenv HTTP_X_SECRET`;
        """
    )
    both = twins()
    both.warm.get("/s?a=first", {"X-Secret": "first"})
    both.warm_up("/s", "CGI.pm")
    assert both.same("/s?a=1", headers={"X-Secret": "a=b"}) == "1,0,a=b,a=b\n"
    assert both.same("/s", b"a=2") == "2,0,"


def test_the_seed_is_fresh(twins, perl):
    perl("use List::Util 'shuffle'; print rand, shuffle 1 .. 20;")
    both = twins()
    both.warm_up("/s", "List/Util.pm")
    assert len({both.get_warm("/s") for _ in range(5)}) == 5


def test_phases_destructors_and_open_files_run_their_course(twins, perl, tmp_path):
    perl(
        r"""
        use File::Temp;
        CHECK { print 'check ' } INIT { print 'init ' } END { print "end $? "; $? = 4 }
        sub DESTROY { print 'destroyed' }
        our $object = bless [];
        my (undef, $name) = File::Temp::tempfile('tempXXXX', UNLINK => 1);
        open LEFT, '>', "../left$ENV{QUERY_STRING}"; print LEFT 'flushed';
        exit 3;
        """
    )
    both = twins()
    both.warm_up("/s", "File/Temp.pm")
    assert both.same("/s") == "check init end 3 destroyed"
    both.get_warm("/s?warm")
    both.warm.wait_for_log("it exited with status 4")
    assert both.warm.stop() == both.cold.stop() == 0
    assert (tmp_path / "leftwarm").read_text() == "flushed"
    assert not list(tmp_path.glob("cgi-bin/temp*"))


def test_a_library_that_only_some_requests_load_is_not_preloaded(twins, perl):
    perl(
        """
        use Cwd;
        use if !$ENV{QUERY_STRING}, 'Text::Wrap';
        require Text::Abbrev if !$ENV{QUERY_STRING};
        print join ' ', sort(keys %INC), sort keys %Text::;
        """
    )
    both = twins()
    both.warm_up("/s", "Cwd.pm")
    assert "Wrap" not in both.same("/s?without")


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("$ENV{QUERY_STRING}", "reads QUERY_STRING"),
        ("grep { /QUERY/ } keys %ENV", "lists or changes the environment"),
        ("<STDIN>", "uses STDIN"),
        ("$$ == $main::{pid}", "uses $$"),
        ("time >= $^T", "calls time"),
        ("rand() < 1", "calls rand"),
        ("open FILE, __FILE__", "calls open"),
        ("print STDERR 'loading'", "uses STDERR"),
        ("$SIG{CHLD} = 'IGNORE'", "leaves a"),
    ],
)
def test_a_library_that_acts_on_loading_runs_afresh(with_libraries, perl, write, code, fault):
    write("lib/Eager.pm", f"package Eager; use Cwd; our $value = {code}; 1;")
    perl("use Eager; print $Eager::value;")
    both = with_libraries()
    both.warm_up("/s", "Cwd.pm", refused=f"Eager.pm {fault}")
    both.same("/s?query", b"body")


def test_a_library_sees_a_variable_that_the_script_sets_first(with_libraries, perl, write):
    write("lib/Tuned.pm", "package Tuned; our $mode = $ENV{MODE}; 1;")
    perl("use Cwd; BEGIN { $ENV{MODE} = 'set' } use Tuned; print $Tuned::mode;")
    both = with_libraries()
    both.warm_up("/s", "Cwd.pm")
    assert both.same("/s") == "set"


def test_edits_are_seen_at_once(with_libraries, perl, write):
    write("lib/Library.pm", "sub library { 1 } 1;")
    write("cgi-bin/Own.pm", "use Library; my $query = $ENV{QUERY_STRING}; sub own { $query } 1;")
    perl("use lib '.'; use Own; print library(), own();")
    both = with_libraries()
    both.warm_up("/s", "Library.pm")
    assert both.same("/s?a") == "1a"
    for path, text, answer in [
        ("lib/Library.pm", "sub library { 2 } 1;", "2a"),
        ("cgi-bin/Own.pm", "use Library; sub own { 'b' } 1;", "2b"),
        ("cgi-bin/Library.pm", "sub library { 3 } 1;", "3b"),
    ]:
        both.warm_up("/s", "Library.pm")
        write(path, text)
        assert both.warm.get("/s?a").text == answer
    perl("print 'new';")
    assert both.warm.get("/s").text == "new"

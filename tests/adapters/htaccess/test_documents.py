"""Index files, fallbacks, error pages, variables, headers and handlers, beside Apache."""

from adapters.htaccess.comparison import CGI, PHP


def test_directory_index_names_the_files_to_try_in_order(both):
    files = {
        ".htaccess": "DirectoryIndex home.php home.html",
        "root/.htaccess": "DirectoryIndex gone.html /gone.php /a/home.php",
        "query/.htaccess": "DirectoryIndex home.php?page=1",
        "off/.htaccess": "DirectoryIndex disabled",
        "next/.htaccess": "<Files *.php>\nRequire all denied\n</Files>",
    }
    names = """a/home.php a/home.html b/home.html c/index.php off/home.php query/home.php
        next/home.php next/home.html"""
    served = dict.fromkeys(["/a/?q", "/b/", "/root/", "/query/", "/next/"], 200)
    both(names, files).agree(served | {"/c/": 403, "/off/": 403})


def test_fallback_resource_takes_what_names_no_file(both):
    files = {
        ".htaccess": "FallbackResource /app.php",
        "near/.htaccess": "FallbackResource é.html",
        "query/.htaccess": "FallbackResource /app.php?from=query",
        "off/.htaccess": "FallbackResource disabled",
        "lost/.htaccess": "FallbackResource /gone.php",
    }
    pair = both("app.php a.txt near/é.html bare/a.txt", files)
    served = "/a/b?q", "POST /a", "/a.txt", "/near/a", "/query/a", "/bare/"
    pair.agree(dict.fromkeys(served, 200) | {"/off/a": 404, "/lost/a": 404})


def test_an_error_document_is_a_file_a_script_a_text_or_a_url(both):
    files = {
        ".htaccess": "ErrorDocument 404 /error.php?e=1\nErrorDocument 403 /error.html",
        "closed/.htaccess": "Require all denied",
        "text/.htaccess": 'ErrorDocument 404 "sent as text"',
        "url/.htaccess": "ErrorDocument 404 https://example.org/lost",
        "plain/.htaccess": "ErrorDocument 404 default",
        "lost/.htaccess": "ErrorDocument 404 /gone.html",
        "login/.htaccess": "AuthType Basic\nAuthName Staff\nAuthUserFile SITE/users\n"
        "Require valid-user\nErrorDocument 401 /error.html",
        "users": "",
    }
    pair = both("error.php error.html", files)
    missing = dict.fromkeys(["/gone?q", "POST /gone", "/text/a", "/plain/a", "/lost/a"], 404)
    pair.agree(missing | {"/closed/a": 403, "PUT /closed/a": 403, "/url/a": 302, "/login/": 401})


def test_an_error_document_is_fetched_with_get(both):
    rules = "ErrorDocument 403 /index.php\n<Limit POST>\nRequire all denied\n</Limit>"
    both("index.php", rules).agree({"POST /index.php": 403, "/index.php": 200})


def test_a_cgi_script_may_be_the_error_document(both):
    pair = both("error.cgi", "ErrorDocument 404 /cgi-bin/error.cgi", "cgi", "/cgi-bin")
    pair.agree({"/cgi-bin/gone?q": 404})


def test_variables_reach_the_script_but_do_not_replace_the_servers(both):
    rules = r"""
        SetEnv MY_STAGE "live site"
        SetEnv MY_GONE 1
        UnsetEnv MY_GONE
        SetEnvIf Request_URI \.php/(\w+) MY_PART=$1
        SetEnvIfNoCase X-Mode ^FAST$ MY_FAST !MY_PART
        BrowserMatch ^Robot MY_ROBOT=yes
        SetEnvIf X-Mode (.+) REMOTE_ADDR=$1 REQUEST_METHOD=$1
        SetEnv SCRIPT_FILENAME SITE/b.php
    """
    pair = both("a.php b.php", rules)
    pair.agree({"/a.php/one": 200})
    pair.agree({"/a.php/one": 200}, {"X-Mode": "fast", "User-Agent": "Robot/1"})


def test_headers_are_set_on_files_and_scripts_and_with_always_on_errors(both):
    rules = """
        Header set X-My-Plain "a b"
        Header always set X-My-Always 1
        <Files *.txt>
            Header append X-My-Plain c
        </Files>
        RewriteEngine On
        RewriteRule ^moved /a.txt [R,L]
        RewriteRule ^alias a.txt [L]
    """
    expected = {"/a.php": 200, "/a.txt": 200, "/alias": 200, "/gone": 404, "/moved": 302}
    both("a.php a.txt", rules).agree(expected)


def test_a_handler_makes_other_files_run(both):
    files = {
        "cgi/.htaccess": "Options +ExecCGI\nAddHandler cgi-script .pl",
        "all/.htaccess": "Options ExecCGI\nSetHandler cgi-script",
        "all/run": CGI,
        "no-exec/.htaccess": "AddHandler cgi-script .pl",
        "html/.htaccess": "AddHandler application/x-httpd-php .html",
        "html/index.html": PHP,
        "bare/.htaccess": "<Files page>\nSetHandler application/x-httpd-php\n</Files>",
        "bare/page": PHP,
    }
    pair = both("cgi/a.pl cgi/a.txt no-exec/a.pl", files)
    served = "/cgi/a.pl/more?q", "/cgi/a.txt", "/all/run", "/html/", "/bare/page/more"
    pair.agree(dict.fromkeys(served, 200) | {"/no-exec/a.pl": 403})


def test_without_exec_cgi_php_still_runs(both):
    pair = both("a.php a.cgi a.txt", "AddHandler cgi-script .cgi\nOptions -ExecCGI")
    pair.agree({"/a.php": 200, "/a.cgi": 403, "/a.txt": 200})


def test_a_static_route_runs_what_is_handed_to_cgi_script(both):
    rules = "Options +ExecCGI\nAddHandler cgi-script .cgi\nDirectoryIndex index.cgi"
    both("index.cgi a.txt", rules, "static").agree({"/?q": 200, "/a.txt": 200})


def test_a_folder_of_scripts_may_switch_them_off_or_name_the_handler_again(both):
    files = {"off/.htaccess": "Options -ExecCGI", "on/.htaccess": "AddHandler cgi-script .cgi"}
    both("off/a.cgi on/a.cgi", files, "cgi").agree({"/off/a.cgi": 403, "/on/a.cgi": 200})

"""Rules of the kinds that well-known programs ship, beside Apache."""

import pytest

each_mount = pytest.mark.parametrize("at", ["", "/app"], ids=["root", "prefix"])


def under(prefix, expected):
    return {request.replace("/", f"{prefix}/", 1): status for request, status in expected.items()}


@each_mount
def test_a_blog_sends_what_is_missing_to_index_php(both, at):
    rules = rf"""
        <IfModule mod_rewrite.c>
        RewriteEngine On
        RewriteRule .* - [E=MY_TOKEN:%{{HTTP:X-Token}}]
        RewriteBase {at}/
        RewriteRule ^index\.php$ - [L]
        RewriteCond %{{REQUEST_FILENAME}} !-f
        RewriteCond %{{REQUEST_FILENAME}} !-d
        RewriteRule . {at}/index.php [L]
        </IfModule>
    """
    pair = both("index.php login.php admin/index.php media/a.png", rules, prefix=at)
    served = """/ /?p=1 /2027/01/hello/ /hello?a=%26+b /caf%C3%A9/a%20b /index.php /index.php/a/b
        /login.php /admin/ /admin/gone.php /media/a.png /media/gone.png /a//b"""
    expected = dict.fromkeys(served.split(), 200)
    expected |= {"POST /comment": 200, "/admin?a=1": 301, "/media/": 403}
    pair.agree(under(at, expected), {"X-Token": "abc"})


def test_a_network_of_blogs_shares_one_set_of_files(both):
    rules = r"""
        RewriteEngine On
        RewriteBase /
        RewriteRule ^index\.php$ - [L]
        RewriteRule ^([\w-]+/)?admin$ $1admin/ [R=301,L]
        RewriteCond %{REQUEST_FILENAME} -f [OR]
        RewriteCond %{REQUEST_FILENAME} -d
        RewriteRule ^ - [L]
        RewriteRule ^([\w-]+/)?((admin|media).*) $2 [L]
        RewriteRule ^([\w-]+/)?(.*\.php)$ $2 [L]
        RewriteRule . index.php [L]
    """
    pair = both("index.php login.php admin/index.php media/a.png", rules)
    served = "/ann/ /ann/post /ann/admin/ /ann/media/a.png /ann/login.php?a=1"
    pair.agree(dict.fromkeys(served.split(), 200) | {"/ann/admin": 301, "/ann/media/gone": 404})


@each_mount
def test_a_cms_hides_its_code_and_runs_only_its_entry_points(both, at):
    rules = r"""
        <FilesMatch "\.(module|twig|ya?ml)(~|\.bak)?$|^(\.(?!well-known).*|composer\.json)$">
          <IfModule mod_authz_core.c>
            Require all denied
          </IfModule>
          <IfModule !mod_authz_core.c>
            Order allow,deny
          </IfModule>
        </FilesMatch>
        Options -Indexes
        DirectoryIndex index.php index.html
        AddType image/svg+xml svg svgz
        <IfModule mod_php.c>
          php_value assert.active 0
        </IfModule>
        RewriteEngine on
        RewriteRule ^ - [E=MY_SSL]
        RewriteCond %{HTTPS} on
        RewriteRule ^ - [E=MY_SSL:s]
        RewriteCond %{HTTP_HOST} ^www\.(.+)$ [NC]
        RewriteRule ^ http%{ENV:MY_SSL}://%1%{REQUEST_URI} [L,R=301]
        RewriteRule "/\.|^\.(?!well-known/)" - [F]
        RewriteCond %{REQUEST_URI} ^(.*)?/(install\.php)
        RewriteCond %{REQUEST_URI} !core
        RewriteRule ^ %1/core/%2 [L,QSA,R=301]
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteCond %{REQUEST_URI} !/favicon.ico$
        RewriteRule ^ index.php [L]
        RewriteCond %{REQUEST_URI} !/core/[^/]*\.php$
        RewriteRule "^(.+/.*|autoload)\.php($|/)" - [F]
        Header always set X-My-Sniffing nosniff
    """
    uploads = """
        Options -Indexes -ExecCGI
        SetHandler Nothing_Runs_Here
        <Files *>
          SetHandler Nothing_Runs_Here
        </Files>
        php_flag engine off
    """
    names = """index.php autoload.php core/install.php core/lib/a.php a.module a.yml.bak .git/HEAD
        composer.json .well-known/a.txt files/a.png files/a.php"""
    pair = both(names, {".htaccess": rules, "files/.htaccess": uploads}, prefix=at)
    served = "/ /node/1?a=b /core/install.php /.well-known/a.txt /files/a.png /files/styles/b.png"
    hidden = """/autoload.php /core/lib/a.php /core/lib/a.php/x /a.module /a.yml.bak /gone.twig
        /.git/HEAD /composer.json /files/a.php"""
    expected = dict.fromkeys(served.split(), 200) | dict.fromkeys(hidden.split(), 403)
    pair.agree(under(at, expected | {"/install.php?a=1": 301, "/favicon.ico": 404}))
    pair.agree(under(at, {"/node/a%20b?c=%20": 301}), {"Host": "www.example.org"})


@each_mount
def test_a_file_cloud_routes_dav_and_hides_its_data(both, at):
    rules = rf"""
        <IfModule mod_headers.c>
          <IfModule mod_setenvif.c>
            SetEnvIfNoCase X-Token "(.+)" MY_TOKEN=$1
          </IfModule>
          Header onsuccess unset X-My-Frames
          Header always set X-My-Frames "SAMEORIGIN"
          SetEnv MY_HEADERS true
          <FilesMatch "\.(css|js)$">
            Header set X-My-Cache "max-age=600"
          </FilesMatch>
        </IfModule>
        RewriteEngine on
        RewriteCond %{{HTTP_USER_AGENT}} DavClient
        RewriteRule ^$ {at}/remote.php/webdav/ [L,R=302]
        RewriteRule ^\.well-known/carddav {at}/remote.php/dav/ [R=301,L]
        RewriteRule ^remote/(.*) remote.php [QSA,L]
        RewriteRule ^(?:config|lib)/.* - [R=404,L]
        RewriteRule ^(?:\.(?!well-known)|console).* - [R=404,L]
        ErrorDocument 403 {at}/index.php/error/403
        ErrorDocument 404 {at}/index.php/error/404
        RewriteRule ^core/preview.png$ index.php [PT,E=PATH_INFO:$1]
        RewriteCond %{{REQUEST_FILENAME}} !\.(css|js|png)$
        RewriteCond %{{REQUEST_FILENAME}} !/(remote|status)\.php
        RewriteRule . index.php [PT,E=PATH_INFO:$1]
        RewriteBase {at}/
    """
    files = {".htaccess": rules, "data/.htaccess": "Require all denied\nIndexIgnore *"}
    names = "index.php remote.php status.php console.php core/a.css config/a.php data/ann/a.png"
    pair = both(names, files, prefix=at)
    served = "/ /apps/files/?dir=/a /status.php /remote/a?b /core/a.css /core/preview.png"
    expected = dict.fromkeys(served.split(), 200) | {
        "PROPFIND /remote.php/dav/files/a%20b/": 200,
        "PUT /remote.php/dav/files/a.txt": 200,
        "/.well-known/carddav": 301,
    }
    refused = {"/config/a.php": 404, "/console.php": 404, "/gone.css": 404, "/data/ann/a.png": 403}
    expected |= refused
    pair.agree(under(at, expected), {"X-Token": "abc"})
    pair.agree(under(at, {"/": 302}), {"User-Agent": "DavClient/1"})


def test_a_portal_refuses_suspect_queries_and_has_a_second_entry_point(both):
    rules = r"""
        Options +FollowSymlinks
        RewriteEngine On
        RewriteCond %{QUERY_STRING} encode[^(]*\([^)]*\) [OR]
        RewriteCond %{QUERY_STRING} (<|%3C)script [NC,OR]
        RewriteCond %{QUERY_STRING} GLOBALS(=|\[|\%[0-9A-Z]{0,2})
        RewriteRule .* index.php [F]
        RewriteCond %{REQUEST_URI} ^/api/
        RewriteCond %{REQUEST_URI} !^/api/index\.php
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteRule .* api/index.php [L]
        RewriteCond %{REQUEST_URI} !^/index\.php
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteRule .* index.php [L]
    """
    pair = both("index.php api/index.php a.css", rules)
    served = "/ /news/1-a.html?b=c /index.php/news /api/v1/users /api/ /a.css"
    refused = "/?a=encode(b) /news?%3cSCRIPT /a.css?GLOBALS[a]=1"
    pair.agree(dict.fromkeys(served.split(), 200) | dict.fromkeys(refused.split(), 403))


@each_mount
def test_a_framework_drops_trailing_slashes(both, at):
    rules = """
        <IfModule mod_negotiation.c>
            Options -MultiViews -Indexes
        </IfModule>
        RewriteEngine On
        RewriteCond %{HTTP:Authorization} .
        RewriteRule .* - [E=MY_AUTHORIZATION:%{HTTP:Authorization}]
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteCond %{REQUEST_URI} (.+)/$
        RewriteRule ^ %1 [L,R=301]
        RewriteCond %{REQUEST_FILENAME} !-d
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteRule ^ index.php [L]
    """
    pair = both("index.php css/a.css", rules, prefix=at)
    expected = {"/": 200, "/users/1?a=b": 200, "DELETE /users/1": 200, "/css/a.css": 200}
    expected |= {"/users/?a=%2F": 301, "/a%20b/": 301, "/css": 301, "/css/": 403}
    pair.agree(under(at, expected), {"Authorization": "Bearer abc"})


@each_mount
def test_a_framework_serves_from_a_folder_below_the_root(both, at):
    top = """
        RewriteEngine on
        RewriteRule ^$ webroot/ [L]
        RewriteRule (.*) webroot/$1 [L]
    """
    inner = """
        RewriteEngine On
        RewriteCond %{REQUEST_FILENAME} !-f
        RewriteRule ^ index.php [L]
    """
    names = "index.php config/app.php webroot/index.php webroot/css/a.css"
    pair = both(names, {".htaccess": top, "webroot/.htaccess": inner}, prefix=at)
    served = "/ /articles/view/1?a=b /css/a.css /config/app.php /index.php /webroot/css/a.css"
    pair.agree(under(at, dict.fromkeys(served.split(), 200)))

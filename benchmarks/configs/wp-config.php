<?php
define('DB_NAME', 'blog');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:$SOCKET');
// Each server has another port.
define('WP_HOME', 'http://' . ($_SERVER['HTTP_HOST'] ?? 'localhost'));
define('WP_SITEURL', WP_HOME);
// It calls nobody, not even itself.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$GLOBALS['wp_filter']['pre_http_request'][10][] = [
    'function' => fn() => new WP_Error('offline', 'This site makes no requests.'),
    'accepted_args' => 0,
];
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';

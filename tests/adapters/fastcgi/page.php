<?php
// The path says what it does, and every request leaves a line in `runs`.
function await_go() {
    while (!file_exists('go')) usleep(10000);
}

$path = $_SERVER['PATH_INFO'];
file_put_contents('runs', "$path\n", FILE_APPEND);
header('X-Pid: ' . getmypid());
header('X-Name: ' . getenv('SERVER_LABEL'));
if ($path == '/hold') await_go();
if ($path == '/variables') echo json_encode($_SERVER);
echo file_get_contents('php://input');
if ($path == '/linger') {
    fastcgi_finish_request();
    await_go();
}

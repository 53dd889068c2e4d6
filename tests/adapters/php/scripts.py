"""PHP that several tests serve."""

REPORT = """<?php echo json_encode([
    'file' => __FILE__,
    'sapi' => PHP_SAPI,
    'pid' => getmypid(),
    'uid' => posix_geteuid(),
    'ini' => ini_get($_GET['ini'] ?? 'precision'),
    'environment' => getenv($_GET['env'] ?? 'PATH', true),
] + $_SERVER);
"""

# It says that it has begun, and then waits for the file `go`.
HOLD = """<?php
touch(__DIR__ . '/held-' . getmypid());
while (!file_exists(__DIR__ . '/go')) usleep(5000);
echo 'released';
"""

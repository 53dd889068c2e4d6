"""What the tests of the installed product share."""

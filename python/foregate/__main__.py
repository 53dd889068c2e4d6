import sys

from foregate.command import main

sys.exit(main())

import sys

from empathometer.cli import main

sys.exit(main())
